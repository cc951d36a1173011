"""Mask credentials, and leave talk about them alone.

A secret is known by its own shape (`sk-…`), by its place (a URL, a header, a command), or by the
name in front of it (`password: …`). Every pattern is linear in the length of its line.
"""

import re
from functools import cache

MASK = "[secret]"

# Only lines with one of these, in lower case, are looked at closely.
_HINT = (
    r"pass|pw|pin\b|secret|token|key|credential|auth|bearer|cookie|sig|mysql|maria|curl|redis"
    r"|密码|密碼|口令|[密秘私]钥|密鑰|令牌|授权码|://[^\s/@]*@"
)
# Every vendor's token has a long unbroken run, which prose has not.
_LONG_RUN = r"[\w-]{20}"

_PRIVATE_KEY = r"""(?x)
    (?P<head>-----BEGIN[A-Z0-9\ ]{0,30}PRIVATE\ KEY(?:\ BLOCK)?-----)
    (?P<body>(?:
        (?:[\s>"',]|\\[nr])++
        (?:(?:Proc-Type|DEK-Info|Version|Comment):[^\n\\]{0,100}
          |[A-Za-z0-9+/=]{20,}+
          |[A-Za-z0-9+/=]++(?=(?:[\s>"',]|\\[nr])*+(?:=\w{4}\s++)?-----END))
    )++)
"""

_SHAPES = r"""(?x)
    (?:(?<![A-Za-z0-9])|(?<=\\n))(?P<value>
        (?:sk|pa|xai|pplx|tvly|glpat|nvapi|tskey|GOCSPX|pypi)-
            (?=[\w-]{0,60}?(?:[A-Z][a-z0-9]*+[A-Z]|\d[a-z]++\d|\d{8}|[a-z]{20}))[\w-]{20,}+
      | (?:gh[pousr]|hf|npm|gsk|r8|ntn|secret|whsec|shp(?:at|ss|ca)|dop_v1|lin_api)_
            (?=[a-z]*+[A-Z0-9])[A-Za-z0-9]{24,}+
      | [sr]k_(?:live|test)_[A-Za-z0-9]{16,}+
      | github_pat_\w{22,}+
      | (?:xox[abeprs]|xapp)-\d[\w-]{10,}+
      | (?:AKIA|ASIA)[A-Z0-9]{16}(?![A-Za-z0-9])
      | (?:ABSK|bedrock-api-key-)[A-Za-z0-9+/=]{40,}+
      | AIza[\w-]{30,}+
      | ya29\.[\w.-]{20,}+
      | AGE-SECRET-KEY-1[A-Z0-9]{40,}+
      | (?<![_-])SG\.[\w-]{16,}+\.[\w-]{16,}+
      | (?<![_-])eyJ[\w-]{8,}+\.[\w-]{8,}+\.[\w-]{8,}+               # JSON web token
      | (?<![_-])[MNO][\w-]{23,27}\.[\w-]{6}\.[\w-]{27,}+            # Discord bot
      | (?:bot)?\d{8,12}:AA[\w-]{30,}+                               # Telegram bot
    )
"""

_PLACES = (
    r"://[^\s/:@]{0,100}+:(?P<value>[^\s/]{1,200})@(?=[\w\[])",
    r"(?:hooks\.slack\.com/services/\w++/\w++|/api/webhooks/\d++|/bot/v2/hook)/(?P<value>[\w-]{20,})",
    r"(?i)authorization\W{1,6}(?:bearer|basic|token|bot) +(?P<value>[\w.~+/=-]{8,})",
    r"\b[Bb]earer +(?=[\w.~+/-]{0,40}\d)(?P<value>[\w.~+/=-]{16,})",
    r"(?i)\bcookie: ?(?P<value>[\w.-]{1,60}+=[^\s\"']{8,}+(?:; ?[^\s\"']++)*+)",
    r"(?i)[?&](?:key|sig|signature|x-amz-signature|auth)=(?P<value>[\w%.~+/=-]{16,})",
    r"\b(?:mysql|mariadb)\w{0,5} [^|;]{0,120}?(?<= )-p[\"']?(?P<value>[^\s\"'`]+)",
    r"\b(?:sshpass -p ?|redis-cli [^|;]{0,120}?(?<= )-a )[\"']?(?P<value>[^\s\"'`]+)",
    r"\bcurl [^|;]{0,200}?(?<= )(?:-u|--user) [\"']?[^\s:]{1,100}:(?P<value>[^\s\"'`]+)",
)

_NAMED = r"""(?ix)
    (?:(?P<password>pass(?:word|wd|phrase|code)|(?<![a-z])(?:pwd?|pin(?:\ code)?)|(?<=_)pass
                   |密码|密碼|口令|授权码)
      |(?P<key>secret|token|credentials?|key|(?<=_)auth|[密秘私]钥|密鑰|令牌))(?![a-z0-9_])
    (?P<link>
        (?:\\?["'`]|\*\*)?(?:\ (?:for|of|on)\ [^:=,;]{1,40}?|\ ?[(（][^()（）]{1,30}[)）])?
            [ \t]{0,20}(?P<sign>=>|:=|=(?!=)|[:：|]|>(?=[^<>]{1,200}</))(?:\*\*(?=\s))?
      | (?:\ (?:for|of|on|to)\ [^:=,;]{1,40}?)?(?P<verb>\ (?:is|was)|'s)
            (?:\ (?:now|still|set\ to|changed\ to))?[: ]
      | \ ?(?:已经?|现在|还|就)?(?P<chinese>[是为為]|(?:修改|设置|重置|改|设|换)[成为])了?[:：]?
      | (?:\ (?:set|changed|reset))?\ to\  | \  | (?<=[^\x00-\x7f])
    )
    [ \t]{0,20}
    (?:(?:\\?["'`“‘「]|\*\*)(?P<quoted>(?:\\[^"]|[^"'`”’」\\]){1,500}?)(?:\\?["'`”’」]|\*\*(?!\S))
      |["'`]?(?P<bare>[!#-&(-_a-~]{1,4096}+))
"""

_NO_SECRET = r"""(?x)
    \[secret\].* | \$\{.* | \$\(.* | \$[A-Z_]+\d? | \$[a-z_]+ | %\w+% | \{.* | <.* | \[.*\]
  | [*xX•.…_-]+ | .*(?:\.\.\.|…|\*\*\*|xxxx).* | (?i:your|my)[_-][A-Za-z_-]+     # placeholders
  | (?i:null|none|nil|true|false|undefined|str|string|bytes|int|bool|optional)
  | [A-Za-z_][\w.]*[(\[].* | (?:os|process|self|this|env|config|settings|args|secrets)\.[\w.]+
  | [A-Z_]*(?:_KEY|_TOKEN|_SECRET|PASSWORD|_PASS)                                # variables
  | (?:~|\.\.?)/.* | /[a-z]{2,12}/.* | /Users/.* | \w+://.* | [\w/-]+\.(?:json|txt|env|pem|md|ya?ml)
"""

# What follows "password" in talk about one.
_TALK = r"""(?ix)
    [a-z]+(?:ed|ing|ly|able|ible|ive|ous|ful|less|ent|ant|ary|tion|where) | \d+-[a-z-]+
  | \d{4}-\d\d-\d\d | \d+:\d\d | 1password | [2m]fa | v\d[\d.]* | base64 | [a-z]+/[a-z/]+
  | (?:sha|md|aes|rsa|argon|pbkdf|oauth|utf|ed|fido)-?\d+[a-z]{0,2}(?:-[a-z]+)? | [bs]crypt
  | bitwarden | keepass(?:xc)? | lastpass | keychain | vault | not | too | the | yes | see | n/a
  | wrong | right | (?:in)?correct | (?:in)?valid | weak | strong | (?:un)?safe | (?:in)?secure
  | empty | blank | short | long | same | fine | good | bad | okay | old | new | gone | lost
  | (?:un|re)?set | (?:un)?known | hidden | stolen | broken | forgotten | secret | private | public
  | here | there | below | above | ready | done | easy | hard | simple | random | unique | tbd | todo
  | what | that | this | mine | yours | stale | default | password | case-sensitive | plaintext
"""


@cache
def _compiled(pattern: str) -> re.Pattern[str]:
    # On first use, to keep start-up quick. ASCII, so that a word ends where Chinese begins.
    return re.compile(pattern, re.ASCII)


def mask(text: str) -> str:
    """`text` with each secret replaced by `[secret]`, on the same number of lines."""
    if "PRIVATE KEY" in text:
        text = _compiled(_PRIVATE_KEY).sub(_mask_private_key, text)
    hinted, long_run = _compiled(_HINT).search, _compiled(_LONG_RUN).search
    return "\n".join(
        _mask_line(line) if long_run(line) or hinted(line.lower()) else line
        for line in text.split("\n")
    )


def _mask_private_key(key: re.Match[str]) -> str:
    return f"{key['head']} {MASK}" + "\n" * key["body"].count("\n")


def _mask_line(line: str) -> str:
    for pattern in (_SHAPES, *_PLACES):
        line = _compiled(pattern).sub(_mask_value, line)
    return _mask_named(line)


def _mask_value(found: re.Match[str]) -> str:
    if _compiled(_NO_SECRET).fullmatch(found["value"]):
        return found[0]
    line = found.string
    return (
        line[found.start() : found.start("value")] + MASK + line[found.end("value") : found.end()]
    )


def _mask_named(line: str) -> str:
    pieces: list[str] = []
    copied = position = 0
    while found := _compiled(_NAMED).search(line, position):
        start = found.start("quoted" if found["quoted"] else "bare")
        value = found["quoted"] or _trimmed(found)
        if value and _is_secret(found, value, line[start + len(value) : start + len(value) + 3]):
            pieces += line[copied:start], MASK
            copied = position = start + len(value)
        else:
            position = found.start("link")  # what looked like a value may hold the next name
    return "".join([*pieces, line[copied:]])


def _trimmed(found: re.Match[str]) -> str:
    """An unquoted value without the punctuation, or the next parameter, that follows it."""
    value = re.split(r"[&;,]\w+=|</|\\n", found["bare"], maxsplit=1)[0]
    return value if value.startswith(MASK) else value.rstrip(".,;:?)}|\\")


def _is_secret(found: re.Match[str], value: str, after: str) -> bool:
    if _compiled(_NO_SECRET).fullmatch(value):
        return False
    before = found.string[max(0, found.start() - 24) : found.start()]
    if found["key"]:
        return _is_key(before + found["key"], value, assigned=found["sign"] == "=")
    if found["password"].lower().startswith("pin"):
        return value.isdigit() and len(value) >= 4
    if found["link"] == "=" or before.endswith("--"):
        return not value.startswith("-") and (found["link"] == "=" or not value.isalpha())
    return _is_password(found, value, after)


def _is_password(found: re.Match[str], value: str, after: str) -> bool:
    stated = found["sign"] or found["verb"] or found["chinese"]
    if len(value) < 4 or _compiled(_TALK).fullmatch(value.rstrip("!")):
        return False
    if found["quoted"] and stated:
        return True
    if re.search(r"\d|[^\W\d_][@#$%^&*+!]+\w", value):
        return " " not in value and (bool(stated) or len(value) >= 6)
    # A plain word is the password only where the statement ends with it.
    ends = not after.strip() or after[0] in ".,;)，。；）"
    return bool(stated) and found["sign"] != "|" and ends and value[0].isalpha()


def _is_key(name: str, value: str, *, assigned: bool) -> bool:
    """Keys are long and random, and a key with no word to say what it opens must be more so."""
    if not re.fullmatch(r"[!-~]{8,}", value) or re.search(r"(?i)pub(lic)?[ _-]?key$", name):
        return False
    if re.fullmatch(r"0x[0-9a-fA-F]{40}|SHA256:.*|[\d,./:T-]{8,19}Z?", value):
        return False  # a contract's address, a fingerprint, a date or a count
    jumbled = len(re.findall(r"\d[A-Za-z]|[A-Za-z]\d", value))
    opens = r"(?i:api|access|secret|private|auth|app|master|licen[sc]e|encryption|signing|account)"
    if name.lower().endswith("key") and not re.search(rf"{opens}[ _-]?(?i:key)$|_KEY$", name):
        return jumbled >= 4 and len(value) >= 20 and value.isalnum() and not value.islower()
    if assigned and re.search(r"[A-Z]{3}$", name):
        return True
    return not _compiled(_TALK).fullmatch(value) and (
        jumbled >= 1 or bool(re.search(r"\d{5}|[A-Za-z]{20}", value))
    )
