"""Find what bears on a question: in corrections, lessons, the diary, guidance and history."""

import math
from collections import Counter
from collections.abc import Iterator
from functools import lru_cache
from itertools import islice, takewhile
from typing import NamedTuple

from ax_tui.clients.models import embeddings
from ax_tui.clients.setup.guidance import guidance_files
from ax_tui.core import paths
from ax_tui.core.documents import text_of
from ax_tui.core.entry_bodies import Excerpt, Imported, Incident, Learning, Reviewed
from ax_tui.core.language.words import are_alternatives, keywords
from ax_tui.core.redaction import clean
from ax_tui.core.text import one_line
from ax_tui.fixes.lesson_list import LessonView, list_lessons
from ax_tui.history.queries.recall import Hit, recall
from ax_tui.history.queries.scope import Scope, scope_at
from ax_tui.history.queries.transcripts import turns_of
from ax_tui.knowledge.advisor import traces
from ax_tui.lessons.rulebook.rules import rules_in
from ax_tui.store.diary import sealing
from ax_tui.store.graph.activity import CHECK_KINDS, known_commands
from ax_tui.store.ledger import authors, entries
from ax_tui.store.ledger.lessons import standing_ids

MAX_KNOWLEDGE = 6
MAX_HISTORY = 3
MAX_EXCERPT = 700
MAX_EMBEDDED = 400
# The share of a question's words that a source must have, and the cosine that counts as the same.
RELEVANT = 0.3
RELEVANT_COSINE = 0.45
# A correction leads the sources, so its question must be more alike than that.
SIMILAR_QUESTION = 0.6
_QUESTION_WORDS = keywords("how what when where why which who whether way best right need know")


class Found(NamedTuple):
    """`about` is what is compared with the question, and `entries` are the diary's behind it."""

    excerpt: Excerpt
    about: str
    entries: tuple[str, ...] = ()
    weight: float = 1


def topic_of(text: str) -> frozenset[str]:
    return keywords(text) - _QUESTION_WORDS


def retrieve(question: str, code_context: str, scope: Scope) -> list[Found]:
    """Best first."""
    lessons = {lesson.id: lesson for lesson in list_lessons(scope.repository, with_retired=True)}
    known = [
        *_corrections(scope),
        *_knowledge(lessons, scope),
        *_guidance(scope),
        *_commands(scope),
    ]
    ranked = []
    for each, relevance in zip(known, _relevance(question, code_context, known), strict=True):
        is_correction = each.excerpt.kind == "correction"
        if is_correction and are_alternatives(topic_of(question), topic_of(each.about)):
            continue
        if relevance >= (SIMILAR_QUESTION if is_correction else RELEVANT):
            ranked.append((2 * is_correction + relevance * each.weight, each))
    ranked.sort(key=lambda pair: -pair[0])
    distinct = {each.excerpt.text: each for _, each in ranked}
    sound = islice(filter(_is_unaltered, distinct.values()), MAX_KNOWLEDGE)
    return [*sound, *_history(question, scope)]


def _is_unaltered(found: Found) -> bool:
    own = (each for entry in found.entries for each in entries.with_id(entry))
    return not any(map(sealing.fault_in, own))


def _relevance(question: str, code_context: str, known: list[Found]) -> list[float]:
    """Rare words count for more. The code only tips the balance."""
    asked, around = topic_of(question), topic_of(code_context[:4_000])
    own = [topic_of(found.about) for found in known]
    seen = Counter(word for words in own for word in words & asked)
    worth = {word: 1 / (1 + math.log(max(1, seen[word])) / 3) for word in asked}
    scores = [
        sum(worth[word] for word in words & asked) / (sum(sorted(worth.values())[-8:]) or 1)
        + min(0.15, 0.05 * len(words & around - asked))
        for words in own
    ]
    if embeddings.is_ready():
        for index, each in enumerate(known[:MAX_EMBEDDED]):
            cosine = embeddings.nearest(_vector(question), [_vector(each.about)])[1]
            scores[index] = max(scores[index], cosine - RELEVANT_COSINE + RELEVANT)
    return [min(1, score) for score in scores]


_vector = lru_cache(maxsize=2_000)(embeddings.embed)


def _excerpt(text: str) -> str:
    return one_line(clean(text), MAX_EXCERPT)


def _corrections(scope: Scope) -> Iterator[Found]:
    """Of several for one question, only the newest."""
    seen = set()
    for scored_trace in traces.recent():
        trace, said = scored_trace.trace, scored_trace.feedback
        if not said or not _is_in(trace.repository, scope):
            continue
        answer = one_line(trace.answer, 300) if trace.model else ""
        if said.comment:
            confirmed = f"{answer} " if said.score >= traces.GOOD_SCORE else ""
            text = f"{confirmed}{said.comment}".strip()
        elif answer:
            verdict = (
                "confirmed"
                if said.score >= traces.GOOD_SCORE
                else "marked wrong, so do not repeat it"
            )
            text = f"This answer was {verdict}: {answer}"
        else:
            continue
        if (topic := topic_of(trace.question)) in seen:
            continue
        if said.comment:
            seen.add(topic)
        text = _excerpt(f"On “{one_line(trace.question, 120)}”: {text}")
        yield Found(
            Excerpt("correction", f"trace:{trace.index}", text),
            trace.question,
            (scored_trace.feedback_id,),
        )


def _knowledge(lessons: dict[str, LessonView], scope: Scope) -> Iterator[Found]:
    """A lesson comes with what its incidents and reviews add. An incident with no fix stands alone."""
    aliases, weights = standing_ids(), authors.weights()
    arrived = {
        k: v
        for entry in entries.of_form("import")
        for k, v in entry.read_as(Imported).lessons.items()
    }
    incidents = {entry.id: entry for entry in entries.of_form("incident")}
    told: dict[str | None, list[tuple[str, str]]] = {}
    explained = set()
    for each in entries.of_form("learning"):
        explained |= set(sources := each.related("derived_from"))
        if not each.is_imported or weights.get(each.signer):
            learning = each.read_as(Learning)
            events = [
                incidents[source].read_as(Incident).what_happened
                for source in sources
                if source in incidents
            ]
            lesson = aliases.get(arrived.get(each.id, learning.lesson))
            told.setdefault(lesson, []).append(
                (each.id, " ".join([*events[-1:], learning.watch_for]))
            )
    for each in entries.of_form("review"):
        reviewed = each.read_as(Reviewed)
        story = f"{reviewed.review.actual} {reviewed.review.why}"
        told.setdefault(aliases.get(reviewed.lesson), []).append((each.id, story))
    for view in lessons.values():
        # Half of the sessions must go without a lesson that is on trial.
        if view.standing == "retired" or (view.experiment and view.experiment.is_trial):
            continue
        if view.experiment or view.sessions or view.id in told:
            own, label = told.get(view.id, []), "" if view.experiment else "Not yet accepted: "
            text = f"{label}{view.draft.text}" + (f" Learned from: {own[-1][1]}" if own else "")
            about = " ".join([view.draft.text, *(story for _, story in own[-3:])])
            behind = tuple(entry for entry, _ in own[-5:])
            yield Found(
                Excerpt("lesson", view.id, _excerpt(text)),
                about,
                behind,
                1 if view.experiment else 0.8,
            )
    for each in incidents.values():
        incident = each.read_as(Incident)
        if each.id not in explained and not each.is_imported and _is_in(incident.repository, scope):
            text = _excerpt(f"An incident: {incident.what_happened} {incident.root_cause}")
            yield Found(Excerpt("diary", each.id, text), text, (each.id,), 0.7)


def _is_in(checkout: str | None, scope: Scope) -> bool:
    if checkout is None or scope.repository is None or checkout in (scope.checkout, scope.path):
        return True
    return bool(scope.repository) and scope_at(checkout).repository == scope.repository


def _guidance(scope: Scope) -> Iterator[Found]:
    for file in guidance_files(scope.checkout):
        for rule in rules_in(text_of(file)):
            if "<!-- ax:" not in rule.text:
                text = _excerpt(f"{rule.lead} {rule.text}")
                where = f"{paths.tilde(file)}:{rule.line}"
                yield Found(Excerpt("guidance", where, text), f"{rule.heading} {text}")


def _commands(scope: Scope) -> Iterator[Found]:
    for known in known_commands(scope.repository) if scope.repository else ():
        if known.command and known.sessions > 1:
            where = f" in `{known.folder}`" if known.folder else ""
            text = f"`{known.command}` has worked{where} in {known.sessions} recent sessions."
            about = (
                f"run {known.kind} {known.command}" if known.kind in CHECK_KINDS else known.command
            )
            yield Found(
                Excerpt("history", known.name, text),
                about,
                weight=1 + min(known.sessions, 30) / 100,
            )


def _history(question: str, scope: Scope) -> list[Found]:
    asked, found = topic_of(question), dict[str, Found]()
    for hit in recall(question, scope, ("turn", "commit", "retro"), 20).hits:
        is_about_it = len(asked & topic_of(hit.snippet)) >= min(4, max(1, len(asked) / 2))
        if is_about_it and "advisor ask" not in hit.snippet and len(found) < MAX_HISTORY:
            reply = _reply_to(hit) if hit.kind == "prompt" else ""
            text = _excerpt(
                f"From a {hit.kind}: {hit.snippet}" + (reply and f" The reply: {reply}")
            )
            if reply or hit.kind != "prompt":
                found.setdefault(text, Found(Excerpt("history", hit.id, text), ""))
    return list(found.values())


def _reply_to(prompt: Hit) -> str:
    """The last before the next prompt, which is where an agent gives its answer."""
    later = turns_of(prompt.session)[prompt.turn or 0 :] if prompt.session else []
    own = takewhile(lambda event: event.kind != "prompt", later)
    return "".join([event.text for event in own if event.kind == "reply"][-1:])
