"""The demo's reflection. A scripted answer stands in for the model, and the real verifier reads it."""

import msgspec
from msgspec.structs import replace

from ax_tui.actions import reflect
from ax_tui.actions.demo.plot import SCRIPTED_ANSWER
from ax_tui.core.text import reference
from ax_tui.fixes.reflect.submission import Outcome
from ax_tui.history.queries.scope import Scope
from ax_tui.store.graph import dossiers, events
from ax_tui.store.graph.dossiers import Shown

MAX_MESSAGES = 500


def reflect_by_script(scope: Scope) -> Outcome:
    shown = Shown(scope.repository, client="", reader="")
    said = [
        (text, reference(*place))
        for kind in ("request", "correction")
        for key, _, _, _, text, _ in dossiers.prompts(shown, kind, MAX_MESSAGES)
        if (place := events.place_of(key))
    ]
    lessons = [
        replace(lesson, evidence=[ref for text, ref in said if text in cited])
        for lesson, cited in SCRIPTED_ANSWER
    ]
    return reflect.submit(msgspec.json.encode({"lessons": lessons}).decode(), scope)
