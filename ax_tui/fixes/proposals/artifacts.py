"""A lesson as the files that an agent reads."""

import json

from ax_tui.core.checks.builders import GUARD_MARK
from ax_tui.core.findings import Draft, Form
from ax_tui.core.publishing import shareable
from ax_tui.core.text import clip, plain
from ax_tui.history.session.timeline import CHARACTERS_PER_TOKEN

MAX_DESCRIPTION = 1024  # Both clients refuse a skill with a longer one.


def skill_file(draft: Draft, name: str) -> str:
    # A job's description is all the user's to edit. Any other must also say what to do.
    description = f"Use {draft.when}." + f" {draft.title}." * (draft.form != "skill")
    description = description.replace("`", "").replace("<", "‹").replace(">", "›")
    # A JSON string is a valid YAML scalar, whatever the words hold.
    quoted = json.dumps(
        clip(" ".join(filter(str.isprintable, plain(description).split())), MAX_DESCRIPTION),
        ensure_ascii=False,
    )
    steps = "".join(f"{number}. {step}\n" for number, step in enumerate(draft.steps, 1))
    heading = name.replace("-", " ").capitalize()
    return f"---\nname: {name}\ndescription: {quoted}\n---\n\n# {heading}\n\n{draft.text}\n" + (
        steps and f"\n## Steps\n\n{steps}"
    )


def marked_words(draft: Draft, lesson_id: str) -> str:
    return f"{' '.join(draft.text.split())} {guidance_mark(lesson_id)}"


def context_tokens(draft: Draft, form: Form) -> int:
    """What it costs in every session. Of a skill, only the name and description are always loaded."""
    if form == "hint":
        return 0
    text = f"{draft.name} {draft.when} {draft.title}" if form == "skill" else draft.text
    return len(text) // CHARACTERS_PER_TOKEN


def guard_reason(draft: Draft, lesson_id: str) -> str:
    """What the model is told when a guard stops its call."""
    way_out = "If this call really is needed as it is, repeat it unchanged and it will be allowed."
    return f"{guard_mark(lesson_id)} {' '.join(shareable(draft.text).split())} {way_out}"


def hint_line(draft: Draft, lesson_id: str) -> str:
    """What the model is told beside the result of a call that met the lesson's error."""
    return f"[ax hint {lesson_id[:8]}] {' '.join(shareable(draft.text).split())}"


def guard_mark(lesson_id: str) -> str:
    return f"{GUARD_MARK}{lesson_id[:8]}]"


def guidance_mark(lesson_id: str) -> str:
    """Short, because Codex sends comments to the model."""
    return f"<!-- ax:{lesson_id[:8]} -->"
