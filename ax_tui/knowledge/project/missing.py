"""The scripts, tasks and files that rules name and the project does not have."""

import contextlib
import os
import re
from pathlib import PurePosixPath

from ax_tui.core import git
from ax_tui.core.language.words import NEGATION
from ax_tui.core.markdown import spans_in
from ax_tui.core.shell import commands as cmd
from ax_tui.knowledge.project.entry_points import EntryPoints, steps_in
from ax_tui.lessons.rulebook.rules import WrittenRule

_PATH = re.compile(r"(?:\./)?(\.?\w[\w-]*(?:[./][\w-]+)+|\w[\w-]*(?=/))/?")


class Missing:
    """A path counts only if git shows that it was there: many name what is built, or an example."""

    def __init__(self, entry_points: EntryPoints, rules: list[WrittenRule]) -> None:
        self.entry_points, checkout = entry_points, entry_points.checkout
        named = {path for rule in rules for path in _paths_in(rule)}
        absent = sorted(path for path in named if not os.path.lexists(f"{checkout}/{path}"))
        self.removed: set[str] = set()
        with contextlib.suppress(git.GitError):
            log = ("log", "--format=", "--name-only", "--no-renames", "-z", "--", *absent)
            for file in map(PurePosixPath, git.run(checkout, *log).split("\0") if absent else ()):
                self.removed |= {str(each).strip() for each in (file, *file.parents)} & set(absent)

    def named_by(self, rule: WrittenRule) -> str:
        """The first one. A rule may rightly warn against a task that is gone."""
        tasks = (
            " ".join(cmd.head(step.command))
            for span in ([] if NEGATION.search(rule.text) else _spans(rule))
            for step in steps_in(span)
            if "/" not in step.command.argv[0] and not step.folder
            if self.entry_points.lacks_everywhere(step)
        )
        return next((path for path in _paths_in(rule) if path in self.removed), next(tasks, ""))


def _spans(rule: WrittenRule) -> list[str]:
    return [rule.text] if rule.is_code else spans_in(rule.text)


def _paths_in(rule: WrittenRule) -> list[str]:
    words = (word for span in _spans(rule) for word in span.split())
    return [found[1] for word in words if (found := _PATH.fullmatch(word))]
