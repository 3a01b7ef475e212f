"""A report as JSON."""

from ax_tui.core import times
from ax_tui.history.queries.costs import Spend
from ax_tui.knowledge.report.fix_results import FixResult
from ax_tui.knowledge.report.period import Report, Totals
from ax_tui.knowledge.report.troubles import Trouble
from ax_tui.ui.display import shapes
from ax_tui.ui.display.report import wording

Shape = dict[str, object]
MOST_TROUBLES = 20


def as_shape(report: Report) -> Shape:
    return {
        "project": report.project,
        "since": times.iso(report.since),
        "until": times.iso(report.until),
        **_totals(report.totals),
        "before": _totals(report.before),
        "fixes": list(map(_fix, report.fixes)),
        "went_wrong": [_trouble(each, report) for each in report.failures[:MOST_TROUBLES]],
        "corrected": [_trouble(each, report) for each in report.corrections[:MOST_TROUBLES]],
        "toll_of_failures": shapes.toll(report.toll_of_failures),
        "toll_of_corrections": shapes.toll(report.toll_of_corrections),
        "days": [
            {
                "date": str(day.date),
                "sessions": day.sessions,
                "friction": day.friction,
                "corrections": day.corrections,
                "cost_usd": day.dollars,
            }
            for day in report.days
        ],
        "models": [{"name": name, **_spend(own)} for name, own in report.by_model.items()],
        "projects": [{"name": name, **_spend(own)} for name, own in report.by_project.items()],
        "next": [step._asdict() for step in wording.steps(report)],
    }


def _spend(spend: Spend) -> Shape:
    return {
        "cost_usd": spend.dollars,
        "tokens": spend.tokens,
        "unpriced_tokens": spend.unpriced_tokens,
    }


def _totals(totals: Totals) -> Shape:
    return {
        "sessions": totals.sessions,
        "orphans": totals.orphans,
        "friction": totals.friction,
        "corrections": totals.corrections,
        **_spend(totals.spend),
    }


def _fix(fix: FixResult) -> Shape:
    return {
        "sig": fix.sig,
        "title": fix.title,
        "form": fix.form,
        "accepted_at": times.iso(fix.accepted_at),
        "ended": fix.has_ended,
        **fix.rate._asdict(),
        "unread": fix.unread,
        "without": fix.without._asdict(),
        "verdict": fix.verdict,
        "locked": fix.is_locked,
        "hints": fix.hints,
        "stopped_calls": fix.stopped,
        "toll": shapes.toll(fix.toll),
    }


def _trouble(trouble: Trouble, report: Report) -> Shape:
    return {
        "title": trouble.title,
        "count": trouble.count,
        "sessions": trouble.sessions,
        "toll": shapes.toll(trouble.toll),
        "ref": trouble.ref,
        "sig": report.proposals.get(trouble.lesson or ""),
    }
