import json

import pytest

from ax_tui.clients.transcripts.files import find_transcripts
from ax_tui.core.clients import CLIENTS, Transcripts


@pytest.fixture
def found(world, monkeypatch):
    def find(files, **record):
        monkeypatch.setitem(vars(CLIENTS["claude"]), "transcripts", Transcripts(**record))
        for name in files:
            (world.home / name).parent.mkdir(parents=True, exist_ok=True)
            (world.home / name).touch()
        every = find_transcripts([("claude", world.home / ".claude")], pytest.fail)
        return sorted(each.path.removeprefix(f"{world.home}/") for each in every)

    return find


def test_patterns_tell_transcripts_from_other_files(found):
    wanted = [".claude/state/a.jsonl", ".claude/state/b/events.jsonl"]
    others = [".claude/state/b/data.jsonl", ".claude/state/b/files/c/events.jsonl"]
    assert (
        found(wanted + others, folders=("state",), patterns=("*.jsonl", "*/events.jsonl")) == wanted
    )


def test_every_folder_that_is_named_is_read_once(found, world, monkeypatch):
    monkeypatch.setenv("MOVED", "~/moved")
    (world.home / ".claude/own.json").write_text("\ufeff" + json.dumps({"dir": "~/set"}))
    files = [".claude/state/a.jsonl", "moved/b.jsonl", "moved/old/c.jsonl", "set/d.jsonl"]
    record = {"folder_variable": "MOVED", "folder_setting": ("own.json", "dir")}
    assert found(files, folders=("state", "~/moved/old"), **record) == files


@pytest.mark.parametrize("text", ["{", "[]", '{"dir": 1}', '{"dir": "set"}', '{"dir": ""}'])
def test_a_setting_that_names_no_one_folder_leaves_the_usual_one(found, world, text):
    (world.home / ".claude/own.json").write_text(text)
    files = [".claude/state/a.jsonl", "set/d.jsonl"]
    assert found(files, folders=("state",), folder_setting=("own.json", "dir")) == files[:1]
