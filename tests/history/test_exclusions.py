"""What was said in an excluded or forgotten folder goes, wherever the session began."""

import json
import unicodedata

import pytest

from tests.support.transcripts import Claude, Codex, day


@pytest.mark.parametrize("way", ["exclude", "forget"])
@pytest.mark.parametrize("forms", [("NFC", "NFD"), ("NFD", "NFC")])
def test_words_and_titles_from_there_are_not_stored(world, way, forms):
    recorded, given = (unicodedata.normalize(each, "/srv/café") for each in forms)
    claude = Claude("/srv/shop").prompt("Tidy the basket").run(f"cat {recorded}/Globex.md")
    claude.envelope["cwd"] = f"{recorded}/deals"
    claude.prompt("Globex closes on Friday").say("Globex pays.")
    claude.reply({"type": "tool_use", "id": "open", "name": "Bash", "input": {"command": "Globex"}})
    claude.write({"type": "ai-title", "aiTitle": "The Globex deal"})
    claude.write({"type": "queue-operation", "operation": "enqueue", "content": "And Globex?"})
    codex = Codex("/srv/shop").prompt("Tidy the till").say("Tidied.")
    codex.prompt("Globex again").row("turn_context", cwd=recorded)
    codex.run("cat Globex.md", workdir="deals").say("Globex agrees.")
    codex.row("turn_context", cwd="/srv/shop").prompt("Back to work")
    codex.next_part(day(1), recorded).prompt("More on Globex")
    title = {"id": codex.id, "thread_name": "Globex talks"}
    (world.home / ".codex/session_index.jsonl").write_text(json.dumps(title) + "\n")
    if way == "exclude":
        world.json("config", "ingest.exclude", given)
    else:
        world.ingest()
        world.json("forget", "--folder", given, "--yes")
    assert [turn["text"] for turn in world.turns(claude)] == ["Tidy the basket"]
    assert [t["text"] for t in world.turns(codex)] == ["Tidy the till", "Tidied.", "Back to work"]
    stored = b"".join(path.read_bytes() for path in world.data.rglob("*") if path.is_file())
    assert b"globex" not in stored.lower()
