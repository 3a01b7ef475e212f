"""The words of a report, which are the same in every form."""

from datetime import datetime
from typing import NamedTuple

from ax_tui.core import times
from ax_tui.core.clock import DAY
from ax_tui.core.ids import short_id
from ax_tui.core.text import compact, count, dollars, series
from ax_tui.core.tolls import Toll
from ax_tui.fixes.experiments.statistics import Rate
from ax_tui.history.queries.costs import Spend
from ax_tui.knowledge.report.fix_results import FixResult
from ax_tui.knowledge.report.period import Report, Totals
from ax_tui.knowledge.report.troubles import Trouble
from ax_tui.ui.display.costs import toll_words
from ax_tui.ui.display.text import verdict_words

FIXES = "What your fixes did"
FAILURES = "What went wrong"
CORRECTIONS = "What you had to correct"
WORK = "The work"
NEXT = "Next"
NO_FIXES = "No fix was in force."


class Figure(NamedTuple):
    """One total, with the same for the period before. `field` names it in a `Day`."""

    field: str
    label: str
    value: str
    noun: str
    before: str


class Step(NamedTuple):
    command: str
    why: str


def title(report: Report) -> str:
    first, last = (datetime.fromtimestamp(at) for at in (report.since, report.until))
    year = f" {first.year}" * (first.year != last.year)
    span = f"{first:%b} {first.day}{year} – " * (first.date() != last.date())
    return f"{report.project or 'All projects'}, {span}{last:%b} {last.day} {last.year}"


def period_before(report: Report) -> str:
    length = report.until - report.since
    number, unit = (round(length / DAY), "day") if length > DAY - 1 else (length // 3600, "hour")
    return f"the {count(int(number), unit) if number > 1 else unit} before"


def summary(report: Report) -> str:
    """The period in a sentence or two."""
    if not (totals := report.totals).has_work:
        return _quiet(report)
    sessions = count(totals.sessions + totals.orphans, "session")
    priced = f" cost {dollars(totals.spend.dollars)} at API prices, with"
    work = f"{sessions}{priced if totals.spend.dollars else ' had'} {failures(report)} and {corrections(report)}."
    met = sum(len(fix.outcomes) - fix.unread for fix in report.fixes)
    held = met - sum(fix.rate.mistakes for fix in report.fixes)
    return work + f" Your fixes held {held:,} of {count(met, 'time')}." * bool(met)


def _quiet(report: Report) -> str:
    if report.last_active is None:
        return "No sessions ran in this period."
    last = times.local_date(report.last_active)
    return f"No sessions ran. For the last week of work: `ax report --until {last}`"


def of(rate: Rate) -> str:
    return f"{rate.mistakes:,} of {rate.opportunities:,}"


def verdict(fix: FixResult) -> str:
    return "ended" if fix.has_ended else verdict_words(fix.verdict, fix.is_guarded)


def measure(fix: FixResult) -> str:
    did = {"hint": "met the error again", "skill": "went without it"}
    return f"Sessions that {did.get(fix.form, 'made the mistake')}"


def outcome(fix: FixResult) -> str:
    """What happened in the sessions that met it, against those without it."""
    if not fix.outcomes:
        return "no session met it"
    what = {"hint": "error repeated", "skill": "not used"}.get(fix.form, "mistake")
    now = f"{what} in {fix.rate.mistakes:,} of {count(fix.rate.opportunities, 'session')}"
    other = "without it" if fix.is_trial else "before"
    return f"{now}, against {of(fix.without)} {other}" if fix.without.opportunities else now


def asides(fix: FixResult) -> list[str]:
    said = {
        f"{count(fix.hints, 'hint')} given": fix.hints,
        f"{count(fix.stopped, 'call')} stopped": fix.stopped,
        f"{count(fix.unread, 'session')} not yet read for breaches": fix.unread,
    }
    return list(filter(said.get, said))


def cost_of_mistakes(fix: FixResult) -> list[str]:
    return [f"the mistakes cost about {price(fix.toll)}"] * bool(fix.toll.dollars)


def unmet(report: Report) -> str:
    number = sum(not fix.was_met for fix in report.fixes)
    other = "other " * (number < len(report.fixes))
    return f"No session met {count(number, f'{other}fix', f'{other}fixes')} in force." * bool(
        number
    )


def failures(report: Report) -> str:
    number = report.totals.friction
    return count(number, "failure") if number else "no failures"


def corrections(report: Report) -> str:
    number = report.totals.corrections
    return count(number, "correction") if number else "no corrections"


def with_toll(what: str, toll: Toll) -> str:
    return f"{what}: {words}" if (words := toll_words(toll)) else what


def price(toll: Toll) -> str:
    """For a narrow column."""
    if toll.dollars:
        return dollars(toll.dollars) + "+" * bool(toll.unpriced_tokens)
    return "unpriced" if toll.unpriced_tokens else "–"


def spread(trouble: Trouble) -> str:
    times_seen = "once" if trouble.count == 1 else f"{trouble.count:,} times"
    return times_seen + f" in {trouble.sessions:,} sessions" * (trouble.sessions > 1)


def proposal_for(trouble: Trouble, report: Report) -> str:
    """The short sig of the fix that is on offer for it, if there is one."""
    return short_id(report.proposals.get(trouble.lesson or "", ""))


def figures(report: Report) -> list[Figure]:
    def counted(field: str, noun: str, number: int, earlier: int) -> Figure:
        plural = noun + "s" * (number != 1)
        return Figure(field, f"{noun.capitalize()}s", f"{number:,}", plural, f"{earlier:,}")

    now, before = report.totals, report.before
    return [
        counted("sessions", "session", now.sessions, before.sessions)._replace(
            value=_sessions(now), before=_sessions(before)
        ),
        Figure(
            "dollars", "Cost at API prices", cost(now.spend), "at API prices", cost(before.spend)
        ),
        counted("friction", "failure", now.friction, before.friction),
        counted("corrections", "correction", now.corrections, before.corrections),
    ]


def _sessions(totals: Totals) -> str:
    return f"{totals.sessions:,}" + f"+{totals.orphans:,}" * bool(totals.orphans)


def cost(spend: Spend) -> str:
    return "unpriced" if spend.unpriced_tokens and not spend.dollars else dollars(spend.dollars)


def caveats(report: Report) -> list[str]:
    """What the totals leave out."""
    models = [model for model, spend in report.by_model.items() if spend.unpriced_tokens]
    tokens, orphans = compact(report.totals.spend.unpriced_tokens), report.totals.orphans
    said = {
        f"Only the sub-agents of {count(orphans, 'session')} are on record.": orphans,
        f"{tokens} tokens of {series(models, 2)} are unpriced.": len(models),
    }
    return list(filter(said.get, said))


def steps(report: Report) -> list[Step]:
    """The most pressing first."""
    awaiting, found = report.awaiting, []
    if awaiting.verdicts:
        found.append(Step("ax improve verdict", f"{count(awaiting.verdicts, 'verdict')} due"))
    if awaiting.proposals:
        why = f"{count(awaiting.proposals, 'proposal')} to accept or reject"
        found.append(Step("ax improve list", why))
    if awaiting.unreflected:
        why = f"have your model write lessons from {count(awaiting.unreflected, 'session')}"
        found.append(Step("ax reflect", why))
    return found


class Bar(NamedTuple):
    label: str
    value: float


def bars(report: Report, field: str, most: int) -> list[Bar]:
    """One for each day or, where that would be more than `most`, for each run of days."""
    size = -(-len(report.days) // most)
    found = []
    for end in range(len(report.days), 0, -size):
        run = report.days[max(0, end - size) : end]
        first, last = run[0].date, run[-1].date
        label = f"{first:%b} {first.day}" + f" – {last:%b} {last.day}" * (first != last)
        found.append(Bar(label, sum(getattr(day, field) for day in run)))
    return found[::-1]
