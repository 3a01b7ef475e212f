import pytest

from ax_tui.core.redaction import clean
from ax_tui.core.text import code, plain
from tests.support.transcripts import Claude, Codex, day
from tests.support.world import tree

BODY = "Zq81Lm04Xc55Tr29Wv63Nb17Kd90Hs42Jf76"


@pytest.mark.parametrize(
    "template",
    [
        *(
            f"use {prefix}{{}} here"
            for prefix in ("ghp_", "github_pat_", "glpat-", "sk-ant-api03-", "sk_live_")
        ),
        *(
            f"use {prefix}{{}} here"
            for prefix in ("xoxb-", "AIza", "npm_", "hf_", "eyJhbGciOiJI.eyJzdWIiOiIx.")
        ),
        "postgres://app:{}@db/app",
        "redis://:{}@cache",
        'curl -H "Authorization: Bearer {}"',
        "curl -u admin:{} host",
        "export AWS_SECRET_ACCESS_KEY={}",
        '{{"api_key": "{}"}}',
        "password: {}",
        "API_KEY_PROD={}",
        "APİKEY={}",
        "TO\u212aEN={}",
        "SECRET_ACCESS_KEY=/{}abc",
        "PASSWORD=ab12cd&{}",
        "https://{}@example.com/a",
        "https://example.com/a?sig={}",
        "docker login -u me -p {}",
        "_auth={}",
        "my password is {}",
        "login --token {}",
        "mysql -u root -p{} shop",
        "-----BEGIN RSA PRIVATE KEY-----\n{}\n-----END RSA PRIVATE KEY-----",
        "TOKEN=\x1b[1m{}\x1b[0m",
    ],
)
def test_a_secret_is_masked(template):
    cleaned = clean(template.format(BODY))
    assert BODY[:12] not in cleaned
    assert "[redacted]" in cleaned


@pytest.mark.parametrize(
    "text",
    [
        "export TOKEN=$GITHUB_TOKEN",
        "token = read_token(path)",
        "max_tokens: 100000",
        "TOKEN_FILE=secrets2.txt",
        "the password is required here",
        "git checkout task-runner-cleanup-for-the-release",
        "https://example.com:8080/a@b",
        "commit 3f2a9c0d1e4b5a6978877665544332211aabbccd",
    ],
)
def test_ordinary_text_is_left_alone(text):
    assert clean(text) == text


def test_no_secret_reaches_ax_s_folder_even_where_text_is_cut(world):
    key = f"ghp_{BODY}"
    for number in range(2):
        session = Claude("/srv/shop", day(number)).prompt(f"Use {key}")
        session.run(f"deploy {'x' * 2975} {key} {'y' * 3000}", f"{'z' * 1175} {key} error\n" * 9, 1)
        session.tool("mcp__db__login", {"password": BODY, "nested": {"auth": key}})
        session.row("queue-operation", operation="enqueue", content=f"Also {key}")
        session.write({"type": "ai-title", "aiTitle": key})
    Codex("/srv/shop", git={"repository_url": f"https://me:{BODY}@example.com/shop"}).prompt(
        "Hello"
    )
    assert len(world.sessions()) == 3
    assert not [
        name for name, data in tree(world.data).items() if BODY[:10].encode() in (data or b"")
    ]
    assert BODY[:10] not in world.run("sessions", "show", session.id, "--output").out


def test_ax_s_folder_is_private(world):
    world.data.mkdir(mode=0o755)
    world.ingest()
    assert not [path for path in [world.data, *world.data.iterdir()] if path.stat().st_mode & 0o077]


def test_escape_sequences_are_removed():
    assert plain("a\x1b]52;c;Zm9v\x07b\x1b[31mc\x9b2Jd\x00\r\ne\u202e\tf") == "abcd\ne\tf"


def test_every_kind_of_unprintable_character_is_cleaned_away():
    for odd in ("\x00", "\x7f", "\x85", "\u202e", "\u2066", "\ud83d", "\udc00"):
        assert clean(f"é gh{odd}p_{BODY} \\udc00") == "é [redacted] \\udc00"


def test_a_code_span_cannot_be_broken_out_of():
    assert code("a `b`\n<!-- c -->") == "`` a `b` <!- c -> ``"
