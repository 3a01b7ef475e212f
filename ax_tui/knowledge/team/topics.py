"""Where a lesson is filed. A record's owner may change that by hand."""

import re

from ax_tui.core.findings import Draft
from ax_tui.core.markdown import spans_in
from ax_tui.core.shell import parser as shell
from ax_tui.core.shell import partial_runs
from ax_tui.core.text import slug

# Each domain's topics, by the words that mark them.
_TOPICS = {
    "delivery": {
        "releases": r"releas|deploy|publish|changelog|version",
        "pull-requests": r"\bprs?\b|pull request|\bgh\b",
        "git": r"\bgit\b|commit|branch|push|merge",
    },
    "checks": {
        "tests": r"test|\bspec\b|jest",
        "lint": r"lint|format|fmt|clippy|ruff",
        "types": r"type.?check|mypy|tsc",
    },
    "code": {
        "data": r"\bdb\b|database|migrat|schema|column|\bsql",
        "interfaces": r"\bapi\b|client|endpoint",
        "documents": r"\bdocs?\b|readme|comment",
        "style": r"naming|case\b|indent|style",
    },
}


def domain_and_topic(draft: Draft) -> tuple[str, str]:
    """By the earliest such word in its title, or else by the program that it names."""
    found = [
        (mark.start(), domain, topic)
        for domain, topics in _TOPICS.items()
        for topic, words in topics.items()
        if (mark := re.search(words, draft.title, re.IGNORECASE))
    ]
    if found:
        return min(found)[1:]
    named = [command for span in spans_in(draft.title)[:1] for command in shell.parse(span)]
    if named and draft.check:
        return "tools", slug(partial_runs.task_of(named[0])[0])[:40]
    return "working", "habits"
