"""A fix accepted on day 10, and the sessions that follow it."""

from tests.support.transcripts import day, suite_run


def accepted(world, repo, form="guidance", *more, before=12):
    sig = world.proposed(repo, sessions=3)
    work(repo, "x" * (before - 3), first_day=4)
    world.ingest()
    world.accept(sig, form, *more)
    return sig


def work(cwd, outcomes, first_day=11):
    """One session for each mark, all within a day or two: `x` makes the mistake, and `.` does not."""
    return [
        suite_run(cwd, day(first_day + number / 50), mistake=mark == "x")
        for number, mark in enumerate(outcomes)
    ]


def verdict(world, sig, on_day):
    world.set_day(on_day)
    world.ingest()
    return world.json("improve", "verdict", sig)


def follow_up(world):
    (found,) = world.proposals()
    return found
