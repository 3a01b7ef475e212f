"""The flows behind the keys that add, reword and retire a lesson, and behind a review."""

from collections.abc import Callable
from pathlib import Path

from ax_tui.actions import lessons, review, reword, take_back
from ax_tui.actions.current_context import checkout_or_error
from ax_tui.core.entry_bodies import Review
from ax_tui.core.errors import AxError
from ax_tui.fixes.lesson_list import LessonView, find_lesson
from ax_tui.history.queries.sessions import SessionView
from ax_tui.store.edits.edit import Edit
from ax_tui.ui.tui.errors import errors_shown
from ax_tui.ui.tui.messages import Acted, PaneChosen
from ax_tui.ui.tui.panes.page import Page
from ax_tui.ui.tui.preferences import with_keys
from ax_tui.ui.tui.screens.decisions import DiffDialog, EditDialog
from ax_tui.ui.tui.screens.review import ReviewDialog


class LessonFlows:
    def __init__(self, pane: Page) -> None:
        self._pane, self._app = pane, pane.app

    def open(self, given: str) -> None:
        with errors_shown(self._app):
            lesson = find_lesson(given)
            if lesson.experiment:
                self._pane.post_message(PaneChosen("experiments", str(lesson.experiment.id)))
            else:
                self._pane.post_message(PaneChosen("proposals", lessons.proposal_for(lesson).sig))

    def add(self, project: str | None) -> None:
        def save(words: str) -> None:
            folder = Path(project) if project else None
            proposal, reversal = take_back.stating(
                lambda: lessons.proposal_for(lessons.add(words, folder, "user"))
            )
            text = with_keys("Added. Press {lessons.open} to see what accepting it would write.")
            self._pane.acted(Acted(text, reversal, proposal.lesson))

        where = f"for {Path(project).name}" if project else "for all projects"
        self._app.push_screen(EditDialog("", save, f"A new lesson {where}"))

    def edit(self, lesson: LessonView) -> None:
        def save(words: str) -> None:
            self._change(lessons.plan_change(lesson, words), "Reworded")

        self._app.push_screen(EditDialog(reword.editable_text(lesson.draft), save))

    def retire(self, lesson: LessonView) -> None:
        self._change(lessons.plan_change(lesson, None), "Retired")

    def _change(self, planned: lessons.Change, verb: str) -> None:
        lesson = planned.lesson

        def write() -> None:
            reversal = take_back.changing(planned)
            self._pane.acted(Acted(f"{verb} “{lesson.draft.title}”.", reversal, lesson.id))

        self._confirm(lesson.draft.title, planned.edits, planned.notes, write)

    def review(self, session: SessionView) -> None:
        def save(answers: Review) -> None:
            plan = review.save_review(answers, checkout, session, "user")

            def write() -> None:
                review.write(plan)
                self._pane.post_message(PaneChosen("proposals", plan.proposal.sig))
                self._pane.ax.remember(Acted("The review is written.", None))

            self._confirm(plan.proposal.draft.title, plan.edits, plan.notes, write)

        with errors_shown(self._app):
            if not (session.repository and Path(session.repository).is_dir()):
                raise AxError(
                    "A review is written into its repository, and this session's is not on this machine."
                )
            checkout = checkout_or_error(Path(session.repository))
            self._app.push_screen(ReviewDialog(review.what_went_wrong(session), save))

    def _confirm(
        self, title: str, edits: list[Edit], notes: list[str], write: Callable[[], None]
    ) -> None:
        def answered(is_yes: bool | None) -> None:
            if is_yes:
                with errors_shown(self._app):
                    write()

        if edits:
            self._app.call_later(self._app.push_screen, DiffDialog(title, edits, notes), answered)
        else:
            answered(True)
