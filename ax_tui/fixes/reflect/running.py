"""Have a model read each dossier of a plan, and submit what it writes."""

import threading
from collections.abc import Callable

from ax_tui.clients.models.asking import ask
from ax_tui.clients.models.backend import Cancelled, PromptTooLong, Unavailable, Unusable
from ax_tui.core import clock, config
from ax_tui.core.errors import AxError
from ax_tui.fixes.reflect.answer import Answer, Received, parts_of
from ax_tui.fixes.reflect.planning import Plan, Reading, reading_of
from ax_tui.fixes.reflect.submission import Submission
from ax_tui.history.queries.scope import Scope
from ax_tui.store.ledger import reflections

# A model that thinks can take minutes over a whole dossier.
LEAST_TIMEOUT_SECONDS = 900


class Run:
    """What has been paid for is kept, so `problems` and lessons can both come of one run."""

    def __init__(
        self,
        plan: Plan,
        on_progress: Callable[[str], None] = lambda step: None,
        cancel: threading.Event | None = None,
        unattended: bool = False,
    ) -> None:
        self.plan, self._on_progress, self._cancel = plan, on_progress, cancel
        self._unattended = unattended
        self.submission = Submission()
        self.tokens = self.answers = 0
        self.problems: list[AxError] = []

    def carry_out(self) -> None:
        try:
            for reading in self.plan.readings:
                self._read(reading)
        except AxError as error:  # The next repository would fare no better.
            self.problems.append(error)
        except KeyboardInterrupt:
            self.problems.append(Cancelled(f"The call to {self.plan.backend.name} was cancelled."))

    def _read(self, reading: Reading) -> None:
        """It counts as read only once every part has been answered."""
        subject, started, answers, problems = (
            reading.subject,
            clock.now(),
            self.answers,
            len(self.problems),
        )
        was_tried, is_read, reported = True, False, len(self.submission.inspected)
        try:
            try:
                self._read_parts(reading)
            except PromptTooLong as error:  # Many servers tell their context in no other way.
                self._read_parts(reading_of(subject, self.plan.backend, error.context_tokens))
            is_read = len(self.problems) == problems
        except Unavailable:  # No call was made, so this does not use up the week's attempt.
            was_tried = self.answers > answers
            raise
        finally:
            # Of a dossier that was read in part, only the breaches are known.
            self.submission.save_reports(subject.client, started if is_read else 0, reported)
            if was_tried:
                reflections.record(subject.repository or "", started, was_answered=is_read)

    def _read_parts(self, reading: Reading) -> None:
        subject, backend, parts = reading.subject, self.plan.backend, len(reading.prompts)
        for number, prompt in enumerate(reading.prompts, 1):
            part = f", part {number} of {parts}" * (parts > 1)
            self._on_progress(f"{backend.name} is reading {subject.name}{part}")
            try:
                answer = ask(
                    backend,
                    "reflect",
                    prompt,
                    Received,
                    asked_for=Answer,
                    attempts=1,  # The user agreed to the cost of one.
                    unattended=self._unattended,
                    cancel=self._cancel,
                    answer_tokens=reading.answer_tokens,
                    timeout=max(LEAST_TIMEOUT_SECONDS, config.load().models.timeout_seconds),
                    on_usage=self._count,
                )
            except Unusable as error:
                self.problems.append(error)
                continue
            self.answers += 1
            lessons, reports, refused = parts_of(answer)
            self.submission.refused += refused
            self.submission.add_reports(reports, Scope(subject.repository), subject.reader)
            self.submission.add(lessons, Scope(subject.repository), subject.reader)

    def _count(self, input_tokens: int, output_tokens: int) -> None:
        self.tokens += input_tokens + output_tokens
