"""Plan the exact edits that a review or a correction names, or refuse them all."""

import os
from itertools import pairwise
from pathlib import Path

from ax_tui.core import paths, utf8
from ax_tui.core.clients import CLIENTS, of_every_client
from ax_tui.core.errors import AxError
from ax_tui.core.findings import Draft, Replacement
from ax_tui.core.next_steps import step
from ax_tui.core.text import one_line
from ax_tui.store.edits.edit import Edit, resolved
from ax_tui.store.edits.pending import Pending

_GUIDANCE = {
    "lessons.md",
    *(
        os.path.basename(name).lower()
        for name in of_every_client(lambda record: record.guidance.names)
    ),
}
_AGENT_FOLDERS = of_every_client(lambda record: record.skills.project_folders)
_KINDS = frozenset(("rules", "skills", "commands", "prompts"))


def edits_for(draft: Draft, checkout: Path | None, pending: Pending) -> list[Edit]:
    """One for each file. An addition that is already in place makes none."""
    if checkout is None:
        raise AxError(
            f"These edits are to one project's files. {step('choose_project', leads=True)}."
        )
    changed: dict[Path, bytes] = {}
    for fix in draft.fixes:
        path = _allowed(fix, checkout, draft.is_correction)
        changed[path] = _applied(fix, changed.get(path, pending.content(path)))
    return [
        Edit(path, pending.content(path), after)
        for path, after in changed.items()
        if after != pending.content(path)
    ]


def _allowed(fix: Replacement, checkout: Path, is_correction: bool) -> Path:
    """Judged by where the path really leads."""
    path = resolved(checkout / os.path.expanduser(fix.path.replace("\0", "")))
    profiles = [resolved(paths.client_folder(client)) for client in CLIENTS]
    if path.is_relative_to(resolved(checkout)):
        parts = path.relative_to(resolved(checkout)).parts
    elif profile := next((profile for profile in profiles if path.is_relative_to(profile)), None):
        parts = (_AGENT_FOLDERS[0], *path.relative_to(profile).parts)
    else:
        parts = ()
    is_in_a_kind = any(a in _AGENT_FOLDERS and b in _KINDS for a, b in pairwise(parts))
    is_a_record = is_correction and parts[:2] == (".ax", "records")
    is_for_agents = path.name.lower() in _GUIDANCE or is_in_a_kind or is_correction
    if not (
        parts
        and is_for_agents
        and (path.suffix.lower() == ".md" or is_a_record)
        and ".git" not in parts
    ):
        leads = f" (it leads to {paths.tilde(path)})" if (checkout / fix.path).is_symlink() else ""
        raise AxError(
            f"A fix may edit only Markdown guidance, rules, skills and LESSONS.md, and {fix.path!r} is none "
            f"of those{leads}. Nothing was changed; leave that fix out."
        )
    return path


def _applied(fix: Replacement, content: bytes | None) -> bytes:
    text = content or b""
    utf8.ensure_text(text, fix.path)
    end = b"\r\n" if b"\r\n" in text else b"\n"
    old, new = (
        each.replace("\r\n", "\n").encode().replace(b"\n", end) for each in (fix.old, fix.new)
    )
    if new.strip() and new in text and old in new:
        return text
    if not old:
        return (
            text + (end if text and not text.endswith(b"\n") else b"") + new.removesuffix(end) + end
        )
    if (found := text.count(old)) != 1:
        problem = (
            "does not exist"
            if content is None
            else f"has it {found} times"
            if found
            else "does not have it"
        )
        raise AxError(
            f"A fix replaces “{one_line(fix.old, 60)}”, but {fix.path} {problem}. "
            "Nothing was changed; quote text that is there exactly once."
        )
    return text.replace(old, new)
