import pytest

from keep.policy.classify import memory_type, scene

TYPES = {
    "preference": [
        "I prefer short answers.",
        "I don’t like cilantro",
        "From now on, answer in German.",
        "我喜欢用 pnpm",
        "请记住我prefer深色主题",
    ],
    "decision": ["We decided to drop MySQL.", "Let's go with the blue one", "最后决定用 Postgres"],
    "constraint": ["Never deploy on Fridays.", "Backups must be encrypted", "千万不要删除这个目录"],
    "workflow": ["Release steps: tag, build, upload", "发布流程：先打标签再构建"],
    "noise": ["", "ok, thanks!", "👍", "HEARTBEAT_OK", "NO_REPLY", "/new", "好的，谢谢", "哈哈哈"],
    "temporary": ["One sec", "Let me check.", "Reply in French for this session only", "稍等一下"],
    "observation": [
        "Yes",
        "42",
        "Do you prefer tea?",
        "你喜欢什么？",
        "The mustard is undecided about preferential treatment.",
        "Thanks, my flight is on the 4th",
        "Let me check with Priya, who owns the lease",
        "/etc/hosts",
    ],
}


@pytest.mark.parametrize(("text", "kind"), [(t, k) for k, texts in TYPES.items() for t in texts])
def test_memory_type(text, kind):
    assert memory_type(text) == kind


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Refactor the Python function", "coding"),
        ("The traceback shows an exception", "debug"),
        ("Deploy the API to staging with Docker", "devops"),
        ("把服务用docker部署到服务器", "devops"),
        ("帮我调研这几篇论文", "research"),
        ("Move the meeting in my calendar", "planning"),
        ("A rapid report on the terror of digital observers", "chat"),
    ],
)
def test_scene_goes_by_whole_words(text, expected):
    assert scene(text) == expected


def test_tools_point_to_a_scene():
    assert scene("What is new?", ["web_search"]) == "research"
