"""A history that only a writer can word, and ways to hand its lessons in."""

import json
import random
import string

from tests.support.transcripts import Claude, day, new_id

STALE = "error: asset manifest is stale for bundle storefront"
TITLE = "Rebuild the assets after editing a stylesheet"
TEXT = "After editing a stylesheet, run `make assets` before `make page`, or the asset manifest is stale."


def ref(session, turn):
    return f"{session.id}#{turn}"


def stale_page(cwd, number, client=Claude):
    """Turn 2 fails. Two steps always come before the success, so no rule can say which cured it."""
    session = client(cwd, day(number)).prompt(f"Ticket {new_id()[:8]}")
    session.run("make page", STALE, 2).run("make fonts").run("make assets")
    return session.run("make page", "Built.").say("The page builds.")


def stale_pages(cwd, count=2, first_day=0, client=Claude):
    return [stale_page(cwd, first_day + number, client) for number in range(count)]


def long_history(cwd, count):
    """Sessions of messages that are all different, each pair with errors of its own.

    Returns how many characters the person typed."""
    chance, typed = random.Random(0), 0

    def words(number):
        return " ".join("".join(chance.choices(string.ascii_lowercase, k=7)) for _ in range(number))

    for number in range(count):
        if number % 2 == 0:
            errors = [f"error: {words(6)}" for _ in range(3)]
        session = Claude(cwd, day(number / count))
        for turn in range(12):
            typed += len(message := f"Change “{words(90)}”")
            session.prompt(message)
            if turn < len(errors):
                session.run(f"./tool {words(12)}", errors[turn], 1)
            session.say("Done.")
    return typed


def lesson(cited, turn=2, **fields):
    """It cites this turn of each session, and is about `stale_page` unless `fields` say otherwise."""
    evidence = [ref(each, turn) for each in cited]
    return {"form": "guidance", "title": TITLE, "text": TEXT, "evidence": evidence} | fields


def answer_of(*lessons):
    return json.dumps({"lessons": lessons})


def submit(world, *lessons):
    world.ingest()
    return world.json("reflect", "submit", stdin=answer_of(*lessons))


def dossier(world):
    """Of the current repository."""
    world.ingest()
    (found,) = world.json("reflect", "dossier")["dossiers"]
    return found["text"]


def patterns(world, *options):
    world.ingest()
    return world.json("reflect", "patterns", *options)["patterns"]
