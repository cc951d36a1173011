import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from keep.policy.injected import strip_block
from keep.policy.secrets import MASK, mask

# Put together here, so that no scanner takes this file for a leak.
NOISE = "Zq7Lm2Xw9Rt4Kp1Vn8Bc5Hd3Jf6Gs0Ya"
HEX = "9f86d081884c7d659a2feaa0c55ad015"
UUID = "550e8400-e29b-41d4-a716-446655440000"
TOKENS = [
    *(
        prefix + NOISE
        for prefix in ("sk-", "sk-proj-", "sk-ant-api03-", "pa-", "xai-", "m0-", "glpat-")
    ),
    *(prefix + NOISE for prefix in ("ghp_", "github_pat_", "hf_", "npm_", "gsk_", "sk_live_")),
    *(prefix + NOISE for prefix in ("AIza", "ya29.", "xoxb-1234-", "1234567890:AA", "whsec_")),
    "sk-or-v1-" + HEX + HEX,
    "sk-" + HEX,
    f"ark-{UUID}-1a2b3",
    "AKIA" + NOISE.upper()[:16],
    "ABSK" + NOISE + NOISE + "==",
    f"eyJ{NOISE}.eyJ{NOISE}.{NOISE}",
    f"M{NOISE[:25]}.{NOISE[:6]}.{NOISE}",
]

# The secret stands between ⟦ and ⟧.
SECRETS = f"""
my password is ⟦hunter2⟧
The wifi password is ⟦swordfish⟧.
My password is ⟦sunflower⟧ and the user is sam
Password: ⟦Tr0ub4dor&3⟧
PASSWORD : ⟦opensesame⟧
- **Password:** ⟦p@ssw0rd!⟧
- **Password**: `⟦p@ss word⟧`
| password | ⟦hunter22⟧ |
The password for the staging database is ⟦c0rrect-horse⟧, as before.
Password for admin: ⟦S3cure!pass⟧
Password (router): ⟦blue-Fish-77⟧
the passphrase is "⟦correct horse battery staple⟧"
I changed the password to ⟦Winter2026!⟧ yesterday
log in as sam with password ⟦Hunter2!⟧ and look around
user: sam, pass: ⟦hunter22⟧
the password's ⟦hunter2⟧
My password is: ⟦hunter2⟧
The PIN is ⟦4821⟧.
DB_PASSWORD=⟦postgres⟧
DB_PASS=⟦abc⟧
POSTGRES_PASSWORD: ⟦required⟧
export PGPASSWORD='⟦a b c d⟧'
password = ⟦changeit⟧
password=⟦$2b$12$abcdefghijk⟧
password: ⟦aB3(x9!kLm⟧
password: ⟦{{x9!kLm42⟧
{{"user": "sam", "password": "⟦letmein⟧", "port": 5432}}
{{\\"password\\":\\"⟦letmein⟧\\"}}
<password>⟦letmein1⟧</password>
Server=db;Uid=sam;Pwd=⟦letmein⟧;Database=shop
mysql -u root -p⟦letmein⟧ shop
sshpass -p '⟦letmein⟧' ssh sam@box
redis-cli -h cache -a ⟦letmein⟧ ping
curl -u sam:⟦letmein⟧ https://example.org
tool login --password ⟦letmein⟧ --verbose
CREATE USER sam IDENTIFIED BY '⟦letmein⟧';
ALTER USER sam WITH PASSWORD '⟦letmein⟧';
postgres://sam:⟦s3cret⟧@db.example.org:5432/shop
redis://:⟦p@ss⟧@cache:6379
https://example.org/v1?key=⟦{NOISE}⟧&page=2
https://example.org/cb?access_token=⟦{HEX}⟧&state=1
https://hooks.slack.com/services/T0000/B0000/⟦{NOISE}⟧
curl -H "Authorization: Bearer ⟦{HEX}⟧" https://example.org
Authorization: Basic ⟦c2FtOmxldG1laW4=⟧
Cookie: ⟦session={HEX}; theme=dark⟧
x-api-key: ⟦{UUID}⟧
AWS_SECRET_ACCESS_KEY=⟦{NOISE}/K7MD+NG⟧
SECRET_KEY_BASE=⟦{HEX}⟧
MAPS_KEY=⟦{HEX}⟧
"apiKey": "⟦{HEX}⟧"
"botToken": "⟦{HEX}⟧"
client_secret: ⟦{NOISE}⟧
The API key is ⟦{HEX}⟧.
Here's my API key for the weather service: ⟦{HEX}⟧
gateway token ⟦{HEX}⟧ works
the key is ⟦{NOISE}⟧
private key: ⟦0x{HEX}{HEX}⟧
我的密码是⟦hunter2⟧，别告诉别人
数据库密码：⟦Abc@1234⟧
密码 ⟦88886666⟧
账号admin密码⟦Abc12345⟧登录
wifi密码改成了⟦sunflower⟧。
密码为“⟦芝麻开门吧⟧”
服务器的password是⟦hunter2⟧
密钥：⟦{HEX}⟧
飞书的 App Secret 是 ⟦{NOISE}⟧
这是智谱的API Key⟦{HEX}.{NOISE[:16]}⟧
⟦{NOISE}⟧这是搜索的API Key
⟦{NOISE}⟧ is my new API key
- **账号**: 13800000000 / ⟦abc123456⟧
The notes webhook: https://notes.example.org/in/Ab3/⟦{HEX}⟧/
邮箱授权码：⟦qwertyuiopasdfgh⟧
""".strip().splitlines()

HARMLESS = f"""
I forgot my password again.
Meta-Llama-3.1-70B-Instruct is the cheapest per token
{HEX} is the fix for the refresh of an API key
Fixed the webhook, see https://example.org/acme/api/commit/{HEX}
账号：example.org/user2024
账号: alice@example.com / 2026-03-04 注册
{HEX} is the commit that renamed the setting for every token
Tests pass: 142/142
Review pass: 2026-12-20
Boarding pass: LH1234
The password is wrong.
The password is stored in 1Password.
The password is in the vault, under "staging".
The password was changed on 2026-03-04.
The password was rotated.
Password: see the vault
Password: required
Reset the password: Sam asked twice
Forgot password: done
The password is 16 characters long.
Use a password manager such as 1Password or Bitwarden.
We hash each password with argon2id.
The password policy 2026 needs a review.
Sent the password to sam@example.org
Sent the password to Sam.
Fix the password reset flow (#1234)
password = os.environ["DB_PASSWORD"]
password = get_password()
connect(user=user, password=password)
def login(user: str, password: str) -> None:
if password == other:
DB_PASSWORD=${{DB_PASSWORD}}
PWD=/home/sam/projects
pwd: /srv/app
password: <your password>
password: ********
postgres://sam:$PASSWORD@db/shop
Set OPENAI_API_KEY in ~/.openclaw/.env
OPENAI_API_KEY=sk-...
OPENAI_API_KEY=your-key-here
api_key: OPENAI_API_KEY
The API key is stored in ~/.config/app/key.json
Rotate the API key before 2026-03-04T10:00:00Z.
The token is expired, and the secret is patience.
Bearer tokens go in the Authorization header.
Authorization: Bearer $TOKEN
Authorization: Bearer YOUR_ACCESS_TOKEN
Authorization: basic understanding needed
max_tokens: 4096, token_budget=8000, tokens=123456789
token: 0x{HEX}9f86d081
The key is consistency. Key: results2026
Key decision: use postgres16
sessionKey: agent:main:telegram:group:1001234567
idempotency key: {UUID}
cache_key={HEX}
SORT_KEY=created_at
public key: {NOISE}
ssh-ed25519 AAAAC3NzaC1lZDI1NTE5{NOISE} sam@box
The token for the build is issued-by-oauth2-proxy
secret: prod-db-credentials-v2
commit {HEX}9f86d081 fixed it; sha256:{HEX}{HEX}; request {UUID}
See docs/task-management-and-risk-assessment-2026.md and sk-learn-pipeline-for-text-classification
https://example.org:8443/users/@sam?page=2 and git@example.org:sam/keep.git
mkdir -p build && mysql -u root -p shop
All tests pass: 1234 of them
First pass: cleanup
| v2026.5.2 | PASS | 3,897ms |
| `GATEWAY_PASSWORD` | Supply it at start |
| `HF_TOKEN` | `deepseek-ai/DeepSeek-R1` | free |
See [the password guide](https://example.org/guide2) and [1Password CLI](https://example.org)
password: `gateway.auth.password`
API_KEY=<base64-key-from-dashboard>
Pin 2026 budget to the channel; GPIO pin 17
It starts with -----BEGIN PRIVATE KEY----- and then goes on.
我忘记密码了，需要重置密码。
密码是用 bcrypt 加密的
密码保存在1Password里
密码是16位的
密钥放在 ~/.ssh/id_ed25519
token 消耗是 12345678
""".strip().splitlines()


@pytest.mark.parametrize("token", TOKENS)
@pytest.mark.parametrize("line", ["use {}.", "`{}`", "用{}登录", '"a\\n{}"'])
def test_a_token_is_known_by_its_shape(token, line):
    assert mask(line.format(token)) == line.format(MASK)


@pytest.mark.parametrize("marked", SECRETS)
def test_only_the_secret_is_masked(marked):
    before, _, rest = marked.partition("⟦")
    secret, _, after = rest.partition("⟧")
    masked = mask(before + secret + after)
    assert masked == before + MASK + after
    assert mask(masked) == masked


@pytest.mark.parametrize("line", HARMLESS)
def test_talk_and_identifiers_stay(line):
    assert mask(line) == line


@pytest.mark.parametrize("line_end", ["\n", "\n> ", "\\n", " "])
@pytest.mark.parametrize("ending", ["Ab0=", "Ab0=|-----END RSA PRIVATE KEY-----"])
def test_a_private_key_goes_even_if_cut_short_and_no_line_moves(line_end, ending):
    lines = ["-----BEGIN RSA PRIVATE KEY-----", NOISE * 2, NOISE * 2, *ending.split("|")]
    text = f"Before\n{line_end.join(lines)}\nAfter it"
    masked = mask(text)
    assert NOISE not in masked
    assert masked.endswith("\nAfter it")
    assert masked.count("\n") == text.count("\n")


def test_a_password_on_the_line_after_its_name():
    assert mask("The password is:\n\n```\nHunter2!\n```") == f"The password is:\n\n```\n{MASK}\n```"
    assert mask("Password:\nask Sam for it") == "Password:\nask Sam for it"


def test_a_column_of_passwords():
    table = (
        "| Site | Password | Port |\n|---|---|---|\n| nas1 | {} | 5001 |\n| wiki | ask Sam | 80 |"
    )
    after = "\n\n| nas2 | model42 | 5002 |"
    assert mask(table.format("hunter2") + after) == table.format(MASK) + after


def test_a_very_long_value_goes_whole():
    assert mask(f"token: {NOISE * 100} ends") == f"token: {MASK} ends"


PIECES = ["password", "token", "密码", " is ", ": ", "=", '"', " ", "\n", ".", "a1b2c3d4", MASK]


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.lists(st.sampled_from([*PIECES, *TOKENS[:2], "://a:", "@b", "İ", "\ud800"])).map("".join))
def test_masking_twice_changes_nothing_and_lines_stay(text):
    masked = mask(text)
    assert mask(masked) == masked
    assert masked.count("\n") == text.count("\n")


def test_the_block_is_stripped_and_no_line_moves():
    text = "a\n<keep-memory>\nold\n</keep-memory>\nb <keep-memory>Recalled x</keep-memory>"
    assert strip_block(text) == "a\n\n\n\nb "


def test_talk_about_the_block_stays():
    talk = "It opens with <keep-memory>, you see.\n"
    assert strip_block(talk) == talk
    assert strip_block(talk + "<keep-memory>\nold</keep-memory>") == talk + "\n"
