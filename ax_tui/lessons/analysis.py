"""All that ax makes of one session. It is a pure function, and touches no database."""

from collections.abc import Sequence

from msgspec import Struct

from ax_tui.core.findings import DerivedRetro, Friction
from ax_tui.core.receipts import MARK
from ax_tui.history.activity.commit_calls import commit_calls
from ax_tui.history.activity.summary import activity_of
from ax_tui.history.session.timeline import Timeline
from ax_tui.lessons.chapters import Chapter, chapters_after
from ax_tui.lessons.friction.catalogue import friction_of_the_whole, in_order
from ax_tui.lessons.friction.dossier_readers import has_read_a_dossier
from ax_tui.lessons.retros.derived import derive
from ax_tui.store.graph.activity import Activity
from ax_tui.store.graph.charges import Charge
from ax_tui.store.graph.usage import Reply
from ax_tui.store.ledger.entries import Written


class Analysis(Struct, frozen=True):
    activity: Activity
    frictions: list[Friction]
    charges: list[Charge]
    retro: DerivedRetro
    has_read_a_dossier: bool
    has_a_receipt: bool
    newly_finished: list[Chapter]


def analyse(
    timeline: Timeline,
    written_retros: list[Written],
    replies: Sequence[Reply] = (),
    finished: Sequence[Chapter] = (),
) -> Analysis:
    """The `finished` chapters, from an earlier analysis, are not read again."""
    fresh = list(chapters_after(timeline, len(finished), replies))
    chapters = [*finished, *fresh]
    frictions = [friction for chapter in chapters for friction in chapter.frictions]
    if others := friction_of_the_whole(timeline, written_retros):
        frictions = in_order(frictions + others, timeline)
    commits = list(commit_calls(timeline))
    return Analysis(
        activity=activity_of(timeline, commits, [chapter.calls for chapter in chapters]),
        frictions=frictions,
        charges=[each for chapter in chapters for each in chapter.charges],
        newly_finished=[chapter for chapter in fresh if chapter.last_turn_read is not None],
        retro=derive(timeline, frictions, commits),
        has_read_a_dossier=has_read_a_dossier(timeline),
        has_a_receipt=any(call.output.startswith(MARK) for call in timeline.calls),
    )
