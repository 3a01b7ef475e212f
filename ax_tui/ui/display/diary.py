"""An entry with its relations, a pack's preview, and the advisor's answer."""

from collections.abc import Iterator

from ax_tui.core import times
from ax_tui.core.text import count
from ax_tui.knowledge.advisor.answering import Answer
from ax_tui.store.diary import reading
from ax_tui.store.diary.packs import Pack
from ax_tui.store.diary.reading import SHORT_ID, Link
from ax_tui.store.diary.sealing import fault_in
from ax_tui.store.ledger.entries import Entry
from ax_tui.ui.display.text import Paragraph, facts, line, section

MAX_INDENT = 8


def entry_lines(entry: Entry, behind: list[Link], led_to: list[Link]) -> Iterator[Paragraph]:
    yield line(entry.id, "bold")
    yield facts(
        entry.form, entry.kind, entry.author, times.local(entry.at), entry.session, *entry.tags
    )
    if fault := fault_in(entry):
        yield line(f"ALTERED: {fault}. Run `ax diary verify`.", "bold red")
    else:
        yield facts(f"signed by {entry.signer}", "from a pack" if entry.is_imported else None)
    yield line()
    yield from _fields(entry.body)
    yield from behind_lines(behind)
    yield from section("Entries that refer to it", map(_link, led_to))


def behind_lines(behind: list[Link]) -> Iterator[Paragraph]:
    return section("Behind it", map(_link, behind))


def _link(link: Link) -> Paragraph:
    said = f"{link.entry.form}: {reading.summary(link.entry)}" if link.entry else "(no longer here)"
    said = f"ALTERED {said}" if link.entry and fault_in(link.entry) else said
    indent = "  " * min(link.depth, MAX_INDENT)
    return line(said, lead=f"{indent}{link.relation} {link.id[:SHORT_ID]}  ")


def _fields(body: dict[str, object], indent: str = "") -> Iterator[Paragraph]:
    for name, value in body.items():
        if isinstance(value, dict):
            yield from _fields(value, indent)
            continue
        label = f"{name.replace('_', ' ').capitalize()[:16]:<17}"
        for index, item in enumerate(value if isinstance(value, list) else [value]):
            text = " · ".join(map(str, item.values())) if isinstance(item, dict) else item
            if text not in ("", None):
                yield line(str(text), lead=indent + (" " * len(label) if index else label))


def pack_lines(pack: Pack) -> Iterator[Paragraph]:
    """Every word that would leave this machine."""
    for learning, incidents in pack.learnings():
        yield line(f"A learning from {count(len(incidents), 'incident')}", "bold")
        yield from _fields(learning.body, "  ")
        for entry in incidents:
            yield line(f"  Incident of {times.local_date(entry.at)}", "dim")
            yield from _fields(entry.body, "    ")
        yield line()
    yield facts(f"about {count(pack.tokens, 'token')}", f"signed by {pack.signer}")


def answer_lines(answer: Answer) -> Iterator[Paragraph]:
    trace = answer.trace
    yield line(trace.answer)
    yield from section(
        "Sources",
        (
            line(f"{e.text} ({e.kind} {e.id})", lead=f"{n}. ")
            for n, e in enumerate(trace.sources, 1)
        ),
    )
    yield line()
    yield facts(
        f"{trace.confidence} confidence",
        f"trace {trace.index}" if trace.index else None,
        f"checkpoint {trace.checkpoint}",
        trace.model,
    )
