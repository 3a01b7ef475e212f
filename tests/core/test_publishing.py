import json

import pytest

from ax_tui.core.publishing import cautions, shareable
from tests.support.transcripts import Claude, day
from tests.support.world import tree


def written(folder):
    return b"".join(
        e or b"" for name, e in tree(folder).items() if ".git/" not in str(name)
    ).decode()


@pytest.mark.parametrize(
    ("text", "shared"),
    [
        ("cd /srv/people/ann/bin", "cd ~/bin"),
        ("It is in /srv/people/ann.", "It is in ~."),
        ("PATH=/Users/bob/bin:/home/eve/bin", "PATH=~/bin:~/bin"),
        ('run "/home/bob/a b" --jdk=/home/bob/j', 'run "$HOME/a b" --jdk=$HOME/j'),
        (r"C:\Users\bob\bin", r"~\bin"),
        ("docker exec app ls /home/app/web", None),
        ("docker exec web ls /home/shop/web", None),
        ("docker run -v /home/bob/a:/home/shop/a x", "docker run -v ~/a:/home/shop/a x"),
        ("GET /Users/123 and /home/feed", None),
        ("GET /a fails, see /home/bob/shop/log", "GET /a fails, see ~/shop/log"),
        ("cd /home/bob", "cd ~"),
        ("docker run --name mysql -p3306:3306 mysql", None),
        ("docker build --secret id=npmrc,src=.npmrc .", None),
        ("DB_PW=Hunter22xyz make", "DB_PW=YOUR_SECRET make"),
        ("/srv/people/anna src/home/a https://a.example/home/b /home/linuxbrew/bin", None),
    ],
)
def test_homes_and_secrets_are_taken_out(monkeypatch, text, shared):
    monkeypatch.setenv("HOME", "/srv/people/ann")
    assert shareable(text) == (shared or text) == shareable(shareable(text))


def test_a_mined_lesson_has_no_secret_mask_or_home(world, here):
    world.json("init", "--yes")
    for number in range(3):
        session = Claude(here, day(number)).prompt(f"Seed {number}")
        session.run("npm run seed", "Error: DB_PW is not set", 1)
        session.run("DB_PW=Hunter22xyz npm run seed", "done")
        session = Claude(here, day(number + 0.5)).prompt(f"Build {number}")
        session.run("./gradlew build", "ERROR: JAVA_HOME is not set", 1)
        session.run(f"JAVA_HOME={world.home}/jdk ./gradlew build", "BUILD SUCCESSFUL")
    world.ingest()
    for each, form in zip(world.proposals(), ("skill", "guidance"), strict=True):
        world.accept(each["sig"], form, "--scope", "project")
    text = written(here)
    assert "JAVA_HOME=~/jdk" in text and "DB_PW=YOUR_SECRET" in text and "ask the user" in text
    assert not [each for each in ("Hunter22xyz", "redacted", str(world.home)) if each in text]


def test_a_review_and_its_fix_have_no_home(world, here):
    world.json("init", "--yes")
    words = f"Run `{world.home}/bin/seed` before the migrations"
    review = dict.fromkeys(("expected", "actual", "why", "next"), words)
    review["fixes"] = [{"path": "AGENTS.md", "new": words}]
    world.json("aar", "--yes", stdin=json.dumps(review))
    assert "~/bin/seed" in (here / "AGENTS.md").read_text()
    assert str(world.home) not in written(here)
    world.ingest()
    assert world.proposals() == []


def test_the_preview_points_out_addresses_and_private_hosts(world, here):
    words = "Ask ann@shop.example before `ssh 10.2.3.4` or a push to https://git.shop.internal/a"
    sig = world.json("lessons", "add", words)["sig"]
    shown = " ".join(
        world.run("improve", "accept", sig, "--scope", "project", "--dry-run").out.split()
    )
    for each in ("ann@shop.example", "10.2.3.4", "git.shop.internal"):
        assert f"will see: {each}." in shown


def test_public_and_local_names_need_no_caution():
    text = "http://localhost:3000 127.0.0.1 git@github.com:a/b .env.local settings.local.json a@1.2.3 12:30:45"
    assert cautions(text) == []
