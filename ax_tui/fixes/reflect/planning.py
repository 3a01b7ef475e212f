"""What a reflection would send, to whom and at whose cost. Nothing here calls a model."""

from collections import Counter
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from ax_tui.clients.models import budget
from ax_tui.clients.models.asking import backend_named, estimate_tokens, installed_clients
from ax_tui.clients.models.backend import BYTES_PER_TOKEN, Backend, Terms
from ax_tui.core import config
from ax_tui.core.clients import CLIENTS, PROGRAMS
from ax_tui.core.errors import AxError
from ax_tui.core.next_steps import step
from ax_tui.core.text import series
from ax_tui.fixes.reflect.dossier import MAX_CHARACTERS, dossier_of
from ax_tui.fixes.reflect.subjects import Subject
from ax_tui.lessons.learning.verifier import MIN_WITNESSES

ANSWER_TOKENS = 6_000
MAX_PARTS = 6
# Less evidence than this in each part would not be worth a call.
LEAST_EVIDENCE_BYTES = 2_500


class Reading(Struct, frozen=True):
    """One repository's dossier, as the prompts that fit the model."""

    subject: Subject
    prompts: list[str]
    tokens: int
    answer_tokens: int


class Plan(Struct, frozen=True):
    """`left_out` are the names of the repositories that today's cap has no room for.

    `withheld` are the clients whose sessions stay here, as nobody has agreed to send them.
    """

    backend: Backend
    terms: Terms
    readings: list[Reading]
    left_out: list[str]
    withheld: list[str] = []

    @property
    def tokens(self) -> int:
        return sum(reading.tokens for reading in self.readings)

    @property
    def calls(self) -> int:
        return sum(len(reading.prompts) for reading in self.readings)

    @property
    def sessions(self) -> Counter[str]:
        """By client."""
        return sum(
            (Counter(reading.subject.sessions_by_client()) for reading in self.readings), Counter()
        )

    @property
    def sessions_elsewhere(self) -> dict[str, str]:
        """Their clients, by id."""
        return {
            k: v
            for reading in self.readings
            for k, v in reading.subject.sessions_elsewhere().items()
        }

    @property
    def text(self) -> str:
        return "\n\n".join(prompt for reading in self.readings for prompt in reading.prompts)


def worth_reading(subjects: list[Subject]) -> list[Subject]:
    """Of several, those in which something can have recurred since they were last read."""
    if len(subjects) == 1:
        return subjects
    return [
        subject
        for subject in subjects
        if subject.unread and sum(subject.sessions_by_client().values()) >= MIN_WITNESSES
    ]


def plan_for(subjects: list[Subject], model: str = "", profile: Path | None = None) -> Plan:
    backend = backend_named(model or usual_model(subjects), profile)
    if fault := backend.fault():
        raise AxError(f"{fault}.")
    limits, spent, context = config.load().models, budget.spent_today(), backend.context_tokens()
    calls, tokens = spent.calls, spent.input_tokens
    readings: list[Reading] = []
    for subject in subjects:
        reading = reading_of(subject, backend, context)
        calls, tokens = calls + len(reading.prompts), tokens + reading.tokens
        if calls > limits.daily_calls or tokens > limits.daily_input_tokens:
            break
        readings.append(reading)
    if not readings:
        raise AxError(
            f"This would pass today's cap of {limits.daily_calls:,} calls and {limits.daily_input_tokens:,} "
            "input tokens. Raise `models.daily_calls` or `models.daily_input_tokens`, or wait."
        )
    return Plan(
        backend, backend.terms(), readings, [subject.name for subject in subjects[len(readings) :]]
    )


def plan_unasked(subjects: list[Subject]) -> Plan:
    """For a run that names no model and asks nobody.

    An agent that cannot serve as a model has no provider of ax's choosing. Where its sessions would
    be sent, the client is given only its own.
    """
    model, models = usual_model(subjects), config.load().models
    if models.reflect or models.retro:
        return plan_for(subjects, model)
    kept, withheld = [], set[str]()
    for subject in subjects:
        clients = {*subject.sessions_by_client(), *subject.sessions_elsewhere().values()}
        if clients <= PROGRAMS.keys():
            kept.append(subject)
            continue
        withheld |= clients - {model}
        if model in clients and (own := replace(subject, client=model)).sessions_by_client():
            kept.append(own)
    if not kept:
        titles = series([CLIENTS[client].title for client in sorted(withheld)])
        raise AxError(
            f"Nothing was sent: sessions with {titles} go only to a model that you choose. "
            f"Add `--model {model}`, or leave out --yes to be asked."
        )
    return replace(plan_for(kept, model), withheld=sorted(withheld))


def usual_model(subjects: list[Subject]) -> str:
    """A setting or, failing that, the installed client that had the most of these sessions."""
    models = config.load().models
    if named := models.reflect or models.retro:
        return named
    if not (installed := installed_clients()):
        raise AxError(
            f"Neither {' nor '.join(f'`{client}`' for client in PROGRAMS)} is installed. "
            f"{step('name_a_server', leads=True)}, or give `ax reflect dossier` to any model and "
            "pipe its answer into `ax reflect submit`."
        )
    used = sum((Counter(subject.sessions_by_client()) for subject in subjects), Counter[str]())
    return max(installed, key=lambda client: used[client])


def reading_of(subject: Subject, backend: Backend, context: int | None) -> Reading:
    """A small context gets a shorter dossier, in parts that each carry the instruction."""
    dossier, size, answer_tokens = dossier_of(subject), None, ANSWER_TOKENS
    if context and estimate_tokens(backend, dossier.text) + answer_tokens > context:
        answer_tokens = min(ANSWER_TOKENS, context // 5)
        size = (context - answer_tokens - backend.overhead_tokens) * BYTES_PER_TOKEN
        room = size - len(dossier.opening.encode())
        if room < LEAST_EVIDENCE_BYTES:
            raise AxError(
                f"{backend.name} has a context of {context:,} tokens, which leaves no room for evidence. "
                "Give it at least 8,192, or use another model."
            )
        limit = MAX_CHARACTERS
        while len(dossier.parts(size)) > MAX_PARTS:
            limit = min(limit * 4 // 5, len(dossier.opening) + room * MAX_PARTS)
            dossier = dossier_of(subject, limit)
    prompts = dossier.parts(size)
    tokens = sum(estimate_tokens(backend, prompt) for prompt in prompts)
    return Reading(subject, prompts, tokens, answer_tokens)
