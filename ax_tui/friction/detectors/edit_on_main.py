"""Edits on the main branch, in a repository whose work is usually done on other branches."""

from collections import Counter
from collections.abc import Iterator

from ax_tui.core.files import is_code
from ax_tui.core.findings import Draft, Friction, Witnessed, witnesses
from ax_tui.core.text import code, series
from ax_tui.friction.gates import changes_branch
from ax_tui.friction.timeline import Timeline
from ax_tui.friction.wording import check_of, commonest, slug
from ax_tui.store.database import array, graph

NAME = "edit_on_main"
MAIN_BRANCHES = ("main", "master", "trunk")
MIN_WITNESSES = 3


def detect(timeline: Timeline) -> Iterator[Friction]:
    edits = [
        (call, path)
        for call, path in timeline.edits
        if call.branch in MAIN_BRANCHES and is_code(path) and "worktrees/" not in call.text
    ]
    if not (edits and timeline.repository) or changes_branch(timeline):
        return
    call, files = edits[0][0], list(dict.fromkeys(path for _, path in edits))
    yield Friction(
        NAME,
        f"on_main:{timeline.repository}",
        call.key,
        call.at,
        f"It edited {series([code(each) for each in files], 2)} on {code(call.branch)}",
        wasted_calls=0,
        detail={"files": files[:10], "branch": call.branch},
        is_told=False,
    )


def draft(seen: list[Witnessed]) -> Draft | None:
    on_branches = graph.value(
        """SELECT count(DISTINCT family) FROM session JOIN edited_file AS own ON own.session = number
           WHERE repository = ? AND own.branch NOT IN (SELECT value FROM json_each(?))""",
        seen[0].repository,
        array(["", "HEAD", *MAIN_BRANCHES]),
    )
    if not MIN_WITNESSES <= witnesses(seen) <= on_branches / 2:
        return None
    branch = commonest(each.friction.detail["branch"] for each in seen)
    files = Counter(path for each in seen for path in each.friction.detail["files"])
    named = series([code(path) for path, _ in files.most_common(2)])
    instruction = f"Start a branch before editing, if you are on {code(branch)}"
    edit = {"tool": ["edit"], "not": {"path": ".claude/*"}}
    return Draft(
        title=instruction,
        text=f"{instruction}: `git switch -c NAME`. Work here is done on branches, "
        f"but {named} kept being changed on {code(branch)}.",
        name=slug("before editing leave", branch),
        when="before the first edit of a task",
        steps=["Run `git branch --show-current`.", f"On {code(branch)}, run `git switch -c NAME`."],
        check=check_of(edit, {"branch": [branch]}),
        is_safety_rule=True,
    )
