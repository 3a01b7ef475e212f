"""Features that were soon followed by a fix to the same files."""

import re
from collections import Counter
from typing import NamedTuple

from ax_tui.core.clock import DAY
from ax_tui.core.file_kinds import is_code, is_test
from ax_tui.core.lazy_regex import lazy
from ax_tui.store.graph.commits import Commit, in_repository

SOON_DAYS = 3
MAX_FILES = 40
# A file that most features touch, such as a list of routes, says nothing about any one of them.
_MAX_SHARE = 0.6
_FIX = lazy(
    r"(?:[\w./-]+: )?(?:fix|hotfix|bugfix|revert|repair|correct)(?:e[sd])?\b|修[正复復]",
    re.IGNORECASE,
)
_TRIVIAL = lazy(r"\b(?:typos?|lint\w*|format\w*|spelling|comments?|docs?)\b", re.IGNORECASE)
_FEATURE = lazy(
    r"feat\b|(?!(?:docs?|tests?|chore|ci|build|style|refactor):)(?:[\w./-]+: )?"
    r"(?:add|implement|introduce|support|allow)(?:s|ed)?\b(?! (?:\w+ )?(?:tests?|docs?)\b)|追加|新增",
    re.IGNORECASE,
)


class QuickFix(NamedTuple):
    feature: Commit
    fix: Commit
    files: list[str]


def quick_fixes(repository: str) -> list[QuickFix]:
    """Newest first. A fix goes to the latest feature that touched its files, and a feature counts once."""
    every = [commit for commit in in_repository(repository) if commit.state != "gone"]
    commits = _once_each([commit for commit in every if len(commit.files) <= MAX_FILES])
    features = [commit for commit in commits if _is_a_feature(commit)]
    touches = Counter(path for commit in features for path in commit.files)
    latest: dict[str, Commit] = {}
    found: dict[str, QuickFix] = {}
    for commit in commits:
        files = [
            path
            for path in commit.files
            if is_code(path) and not is_test(path)
            if len(features) < 10 or touches[path] <= _MAX_SHARE * len(features)
        ]
        if _is_a_feature(commit):
            latest |= dict.fromkeys(files, commit)
        elif _FIX.match(commit.subject) and not _TRIVIAL.search(commit.subject):
            before = (latest[path] for path in files if path in latest)
            feature = max(before, key=lambda commit: commit.authored_at, default=None)
            if feature and commit.authored_at - feature.authored_at <= SOON_DAYS * DAY:
                shared = [path for path in files if path in feature.files]
                found.setdefault(feature.sha, QuickFix(feature, commit, shared))
    return list(found.values())[::-1]


def _is_a_feature(commit: Commit) -> bool:
    return bool(_FEATURE.match(commit.subject)) and not _FIX.match(commit.subject)


def _once_each(commits: list[Commit]) -> list[Commit]:
    """A rebase or a cherry-pick leaves one change under two SHAs."""
    by_change: dict[tuple[str, float], Commit] = {}
    for commit in commits:
        key = (commit.subject, commit.authored_at // DAY)
        if key not in by_change or commit.state == "current":
            by_change[key] = commit
    return sorted(by_change.values(), key=lambda commit: commit.authored_at)
