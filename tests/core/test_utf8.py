import json

import pytest

from ax_tui.core import documents, utf8
from tests.support.transcripts import Claude
from tests.support.world import tree

OTHERS = ["utf-16", "utf-16-le", "utf-16-be", "cp1252"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig"])
def test_a_bom_is_no_part_of_the_text_and_comes_back(encoding):
    data = "café\r\n".encode(encoding)
    assert utf8.decode(data, "a.md") == "café\r\n"
    assert utf8.encode_like(data, utf8.editable(data + b"\xe9")) == data + b"\xe9"


@pytest.mark.parametrize("data", [b"a\nb\n\xe9", b"\xef\xbb\xbfa\n\n\xe9 ", b"a\nb\n\0"])
def test_the_message_names_the_file_and_the_line(data):
    with pytest.raises(utf8.NotUtf8, match=r"Line 3 of a\.md is not UTF-8"):
        utf8.decode(data, "a.md")


@pytest.mark.parametrize("encoding", OTHERS)
def test_settings_in_another_encoding_are_named_and_left_alone(world, encoding):
    world.json("config", "prime.budget", 900)
    file, content = world.data / "config.toml", "# café\n[prime]\nbudget = 9\n".encode(encoding)
    file.write_bytes(content)
    result = world.run("config", "prime.budget", 800)
    assert (result.code, "config.toml is not UTF-8" in " ".join(result.err.split())) == (1, True)
    assert file.read_bytes() == content


@pytest.mark.parametrize("encoding", OTHERS)
def test_a_client_s_settings_in_another_encoding_are_named_and_left_alone(world, encoding):
    (world.home / ".claude/settings.json").write_bytes('{"a": "é"}'.encode(encoding))
    before = tree(world.home)
    result = world.run("install", "--yes")
    assert "settings.json is not UTF-8" in " ".join((result.out + result.err).split())
    assert before.items() <= tree(world.home).items()


@pytest.mark.parametrize("encoding", OTHERS)
def test_input_in_another_encoding_is_refused(world, encoding):
    session, text = Claude("/srv/shop").prompt("Go"), '{"tried": "café"}'
    result = world.run("retro", "--session", session.id, stdin=text.encode(encoding))
    assert (result.code, "the input is not UTF-8" in result.err) == (2, True)


@pytest.mark.parametrize("encoding", OTHERS)
def test_guidance_in_another_encoding_is_named_and_stops_nothing(world, here, encoding):
    (here / "CLAUDE.md").write_bytes("- Serve the café first.\n".encode(encoding))
    assert world.proposed(here)
    assert "CLAUDE.md is not UTF-8" in " ".join(world.run("doctor").out.split())


def test_a_stray_byte_costs_a_document_one_character(tmp_path, caplog):
    (file := tmp_path / "AGENTS.md").write_bytes(b"# Caf\xe9\r\n- Use uv.\r\n")
    assert [documents.text_of(file) for _ in range(2)] == ["# Caf\ufffd\n- Use uv.\n"] * 2
    (warning,) = caplog.messages
    assert "AGENTS.md is not UTF-8" in warning


def test_a_nul_costs_a_document_only_its_line(tmp_path):
    (file := tmp_path / "AGENTS.md").write_bytes(b"- One\0\n- Two\n")
    assert documents.text_of(file) == "\n- Two\n"
    file.write_text("- One\n- Two\n", "utf-16")
    assert documents.text_of(file).strip() == ""


def test_a_long_document_that_is_cut_in_mid_character_is_not_blamed(tmp_path, caplog):
    (file := tmp_path / "AGENTS.md").write_bytes(b"a" + "é".encode() * documents.MAX_BYTES)
    assert documents.text_of(file).startswith("aéé")
    assert caplog.messages == []


def test_a_damaged_first_row_does_not_cost_the_transcript(world):
    session = Claude("/srv/shop").prompt("Fine")
    session.path.write_bytes(b"\0\xff\n" + session.path.read_bytes())
    assert json.loads(world.run("ingest", "--json").out)["unreadable"] in ({}, [])
    assert list(world.sessions()) == [session.id]
