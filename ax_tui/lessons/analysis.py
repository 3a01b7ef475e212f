"""All that ax makes of one session. It is a pure function, and touches no database."""

from collections.abc import Sequence

from msgspec import Struct

from ax_tui.core.findings import DerivedRetro, Friction
from ax_tui.core.receipts import MARK
from ax_tui.history.activity.summary import activity_of
from ax_tui.history.session.timeline import Timeline
from ax_tui.lessons.friction.catalogue import find_friction
from ax_tui.lessons.friction.charging import charge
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


def analyse(
    timeline: Timeline, written_retros: list[Written], replies: Sequence[Reply] = ()
) -> Analysis:
    frictions = find_friction(timeline, written_retros)
    return Analysis(
        activity=activity_of(timeline),
        frictions=frictions,
        charges=charge(frictions, timeline, replies),
        retro=derive(timeline, frictions),
        has_read_a_dossier=has_read_a_dossier(timeline),
        has_a_receipt=any(call.output.startswith(MARK) for call in timeline.calls),
    )
