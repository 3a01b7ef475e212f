"""Evidence in its real words: what was typed, or what was run and what came back."""

from collections.abc import Iterable
from itertools import islice

from msgspec import Struct

from ax_tui.core.text import one_line
from ax_tui.fixes.proposals.queue import Quote
from ax_tui.store.graph import events, frictions

MAX_READ = 24
COMMAND_LENGTH = 100


class Exhibit(Struct):
    """`quote` is the latest of the `times` that it came in these very words.

    A call has its `command`, its `error` and what then worked. Anything else has only `words`.
    """

    quote: Quote
    words: str = ""
    command: str = ""
    error: str = ""
    remedy: str = ""
    times: int = 1


def exhibits_of(quotes: Iterable[Quote]) -> list[Exhibit]:
    found: dict[tuple[str, str, str], Exhibit] = {}
    for exhibit in map(_exhibit, islice(quotes, MAX_READ)):
        first = found.setdefault((exhibit.words, exhibit.command, exhibit.error), exhibit)
        first.times += first is not exhibit
    return list(found.values())


def _exhibit(quote: Quote) -> Exhibit:
    """The ledger's own copy stands in where the turn is no longer stored."""
    window = events.window(quote.event, 0, 0) if quote.event else None
    if window and window.event.tool == "shell":
        for witnessed in frictions.at_turns(quote.session, [window.event.key]):
            if failure := witnessed.friction.failure:
                command = _from_the_blamed_part(window.event.text, " ".join(failure.start))
                remedy = witnessed.friction.remedy
                return Exhibit(
                    quote,
                    command=command,
                    error=one_line(failure.line, COMMAND_LENGTH),
                    remedy=remedy,
                )
    words = quote.quote.removeprefix("The user said: ").removeprefix("The user asked: ")
    return Exhibit(quote, words=words)


def _from_the_blamed_part(line: str, start: str) -> str:
    flat = " ".join(line.split())
    if len(flat) > COMMAND_LENGTH and (at := flat.find(start)) > 0:
        flat = f"… {flat[at:]}"
    return one_line(flat, COMMAND_LENGTH)
