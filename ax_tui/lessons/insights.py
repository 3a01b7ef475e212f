"""A few views across many sessions, each meant to change what the user does next."""

import os
import re
from collections.abc import Callable, Iterator
from itertools import islice
from typing import NamedTuple

from msgspec import Struct

from ax_tui.core import times
from ax_tui.core.ids import short_id
from ax_tui.core.text import clip, code, compact, count, gist, series
from ax_tui.core.tolls import NO_TOLL, Toll
from ax_tui.history.commits.linking import links_of
from ax_tui.history.commits.quick_fixes import SOON_DAYS, QuickFix, quick_fixes
from ax_tui.history.queries import costs
from ax_tui.history.queries.costs import FOREVER, Spend
from ax_tui.history.queries.scope import Scope
from ax_tui.history.queries.sessions import sessions_by_id
from ax_tui.store.graph import events, rankings, session_lists
from ax_tui.store.ledger import lessons, proposals, repositories


class Insight(Struct, frozen=True):
    """It is measured by its `spend` or `toll`, and else by `value`.

    `facts` are the numbers behind `note`, and `event` is an example.
    """

    label: str
    value: float
    note: str
    facts: dict[str, object] = {}
    event: int | None = None
    spend: Spend | None = None
    toll: Toll | None = None

    @property
    def place(self) -> tuple[str, int] | None:
        return events.place_of(self.event) if self.event else None


class View(NamedTuple):
    title: str
    unit: str
    advice: str
    find: Callable[[Scope], Iterator[Insight]]
    is_shown_unasked: bool = True

    def findings(self, scope: Scope, limit: int) -> list[Insight]:
        return list(islice(self.find(scope), limit or None))


def _in_project(scope: Scope) -> Callable[[str | None, str], str]:
    """Across projects, a path needs its project's name."""
    checkouts = {} if scope.repository is not None else repositories.main_checkouts()
    return lambda repository, path: (
        f"{os.path.basename(checkouts[repository])}: {path}" if repository in checkouts else path
    )


def _friction(scope: Scope) -> Iterator[Insight]:
    tolls = costs.toll_by(scope, 0, FOREVER, "cause")

    def cost(found: rankings.CauseCost) -> tuple[float, float]:
        toll = tolls.get(found.cause, NO_TOLL)
        return toll.dollars, toll.weight

    causes = sorted(rankings.costliest_causes(scope.within), key=cost, reverse=True)
    for cause, problem, event, sessions, calls, tokens in causes:
        sig = _sig_for(cause, scope.repository)
        note = count(sessions, "session") + (f" · proposal {short_id(sig)}" if sig else "")
        facts: dict[str, object] = {"calls": calls, "sessions": sessions, "sig": sig}
        yield Insight(_shorter(problem), tokens, note, facts, event, toll=tolls.get(cause, NO_TOLL))


def _shorter(problem: str) -> str:
    """Each code span is clipped by itself, so that none is left open."""
    return re.sub(r"(`+)(.+?)\1(?!`)", lambda span: code(span[2], 60), problem)


def _tools(scope: Scope) -> Iterator[Insight]:
    for name, failed, calls, sessions, event, error in rankings.failing_tools(scope.within):
        note = f"{failed / calls:.0%} of {count(calls, 'call')}, in {count(sessions, 'session')} · {clip(error, 70)}"
        yield Insight(
            name, failed, note, {"calls": calls, "sessions": sessions, "error": error}, event
        )


def _diagnostics(scope: Scope) -> Iterator[Insight]:
    for name, errors, sessions, counts, message, event in rankings.diagnostics(scope.within):
        files = dict(counts.most_common(10))
        where = series([f"{path} ({number})" for path, number in files.items()], 2)
        note = " · ".join(filter(None, [count(sessions, "session"), where, clip(message, 90)]))
        yield Insight(
            name, errors, note, {"sessions": sessions, "files": files, "message": message}, event
        )


def _files(scope: Scope) -> Iterator[Insight]:
    named = _in_project(scope)
    for repository, path, sessions, edits, event in rankings.edited_files(scope.within):
        facts = {"path": path, "edits": edits}
        yield Insight(named(repository, path), sessions, count(edits, "edit"), facts, event)


def _unverified(scope: Scope) -> Iterator[Insight]:
    for title, files, event in rankings.unverified_endings(scope.within):
        yield Insight(
            gist(title, 100) or "(no prompt)", len(files), series(files), {"files": files}, event
        )


def _spent(
    label: str, spend: Spend, *notes: str, event: int | None = None, **facts: object
) -> Insight:
    note = " · ".join([*filter(None, notes), f"{compact(spend.tokens)} tokens"])
    facts["tokens"] = spend.tokens
    return Insight(label, round(spend.dollars, 6), note, facts, event, spend)


def _sessions(scope: Scope) -> Iterator[Insight]:
    for key, spend in costs.spend_by(scope, 0, FOREVER, "session").items():
        for session in sessions_by_id([key]):
            notes = times.local_date(session.started_at), session.project
            first = events.key_at(session.number, 1)
            yield _spent(session.title or "(no prompt)", spend, *notes, event=first)


def _projects(scope: Scope) -> Iterator[Insight]:
    for path, spend in costs.spend_by(scope, 0, FOREVER, "project").items():
        yield _spent(os.path.basename(path) or "no repository", spend, repository=path or None)


def _models(scope: Scope) -> Iterator[Insight]:
    for model, spend in costs.spend_by(scope, 0, FOREVER, "model").items():
        yield _spent(model or "unknown model", spend)


def _days(scope: Scope) -> Iterator[Insight]:
    for day, spend in reversed(costs.spend_by(scope, 0, FOREVER, "day").items()):
        yield _spent(day, spend)


def _tokens(scope: Scope) -> Iterator[Insight]:
    checkouts = repositories.main_checkouts()
    for repository, model, fresh, output, cache_read, cache_write in rankings.tokens(scope.within):
        path = checkouts.get(repository or "")
        project = os.path.basename(path) if path else "no repository"
        note = f"{compact(fresh)} in · {compact(cache_read)} cache read · {compact(cache_write)} cache write"
        facts: dict[str, object] = {
            "model": model,
            "repository": path,
            "input": fresh,
            "output": output,
        }
        facts |= {"cache_read": cache_read, "cache_write": cache_write}
        yield Insight(f"{project}: {model or 'unknown model'}", output, note, facts)


def _fixes(scope: Scope) -> Iterator[Insight]:
    named = _in_project(scope)
    by_file: dict[tuple[str, str], list[QuickFix]] = {}
    for repository in session_lists.repositories_in(scope.within):
        for pair in quick_fixes(repository):
            for path in pair.files if scope.since <= pair.fix.authored_at <= scope.until else ():
                by_file.setdefault((repository, path), []).append(pair)
    for (repository, path), pairs in sorted(by_file.items(), key=lambda each: -len(each[1])):
        feature, fix, _ = pairs[0]
        note = (
            f"{feature.sha[:7]} {clip(feature.subject, 50)} → {fix.sha[:7]} {clip(fix.subject, 50)}"
        )
        facts = {
            "path": path,
            "pairs": [
                {"feature": quick_fix.feature.sha, "fix": quick_fix.fix.sha} for quick_fix in pairs
            ],
        }
        event = next((link.event for link in links_of(feature)), None)
        yield Insight(named(repository, path), len(pairs), note, dict(facts), event)


VIEWS = {
    "friction": View(
        "Friction by cost",
        "estimated, at API prices",
        "Fix the dearest first. {open_fix}.",
        _friction,
    ),
    "tools": View(
        "Failing tools",
        "failed calls",
        "Red tests are the work. Any other command that mostly fails needs fixing, or a line of guidance.",
        _tools,
    ),
    "diagnostics": View(
        "Diagnostics",
        "errors",
        "An error that keeps returning in one file is a convention that the agent has not been told.",
        _diagnostics,
    ),
    "files": View(
        "Hot files",
        "sessions",
        "A file that most sessions edit is worth splitting, or describing in your guidance.",
        _files,
    ),
    "unverified": View(
        "Unverified edits",
        "files",
        "These sessions ran nothing after their last change to code. Check that work, newest first.",
        _unverified,
    ),
    "sessions": View(
        "Cost by session",
        "at API prices",
        "Every call pays for the whole context, so long sessions are dear. Start afresh between tasks.",
        _sessions,
    ),
    "projects": View(
        "Cost by project",
        "at API prices",
        "A subscription is billed otherwise. This is what the same tokens would cost by the API.",
        _projects,
    ),
    "models": View(
        "Cost by model",
        "at API prices",
        "Routine work and sub-agents may do as well on a cheaper model.",
        _models,
    ),
    "days": View(
        "Cost by day",
        "at API prices",
        "Newest first. A session that ran past midnight counts towards both days.",
        _days,
    ),
    "tokens": View(
        "Tokens by model",
        "output tokens",
        "Large cache reads come from long sessions. Start afresh between tasks.",
        _tokens,
        is_shown_unasked=False,
    ),
    "fixes": View(
        "Features soon fixed",
        "features",
        f"Features in these files needed a fix within {SOON_DAYS} days. They want tests, or a review.",
        _fixes,
    ),
}


def _sig_for(cause: str, repository: str | None) -> str | None:
    """Of a fix that the cause feeds, and that is on offer or has been decided."""
    for place, fix in proposals.fixes_fed_by(cause):
        if repository in (None, place) and (
            fix.status != "open" or lessons.get(fix.lesson).supported
        ):
            return fix.sig
    return None
