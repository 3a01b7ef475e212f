"""Ids for the shell to complete. Each kind loads only what it needs, and nothing is written."""

from __future__ import annotations

import functools
import os
import re
from collections.abc import Callable, Iterable, Iterator
from typing import TYPE_CHECKING

import click

from ax_tui.core.findings import Status
from ax_tui.core.ids import short_id
from ax_tui.core.text import one_line, plain
from ax_tui.store import database

if TYPE_CHECKING:
    from click.shell_completion import CompletionItem

    Completer = Callable[[click.Context, click.Parameter, str], list[CompletionItem]]

# The ways to write one id, shortest first, and what it names.
Choice = tuple[Iterable[str], str]
MAX_CHOICES = 50
_WORD = re.compile(r"\w[\w.-]*")


def _completer(choices: Callable[[str], Iterable[Choice]]) -> Completer:
    def complete(
        context: click.Context, parameter: click.Parameter, typed: str
    ) -> list[CompletionItem]:
        from click.shell_completion import CompletionItem

        given, found = context.params.get(parameter.name or ""), {}
        try:
            database.open_as_it_is()
            for ids, title in choices(typed):
                own = next((each for each in ids if each.startswith(typed)), None)
                # A session's id is a transcript's text, and the shell would take it as typed.
                if own and _WORD.fullmatch(own) and not (isinstance(given, tuple) and own in given):
                    found[own] = one_line(plain(title), 60)
        except database.EXPECTED:
            return []
        return [CompletionItem(own, help=title) for own, title in found.items()]

    return complete


def _proposals(statuses: tuple[Status, ...], typed: str) -> Iterator[Choice]:
    from ax_tui.fixes.proposals.queue import list_proposals

    for each in list_proposals(None):
        if each.status in statuses or not statuses:
            ids = [short_id(each.sig), each.sig.partition("__")[2], each.sig]
            lesson = [] if each.follow_up else [short_id(each.lesson), each.lesson]
            yield [*ids, *lesson], each.headline


def proposals(*statuses: Status) -> Completer:
    return _completer(functools.partial(_proposals, statuses))


@_completer
def lessons(typed: str) -> Iterator[Choice]:
    from ax_tui.fixes.lesson_list import list_lessons

    for each in list_lessons(with_retired=True):
        sig = [short_id(each.sig), each.sig] if each.sig else []
        yield [short_id(each.id), each.id, *sig], each.draft.title


def traceable(
    context: click.Context, parameter: click.Parameter, typed: str
) -> list[CompletionItem]:
    from click.shell_completion import CompletionItem

    return lessons(context, parameter, typed) or [CompletionItem(typed, type="file")]


@_completer
def sessions(typed: str) -> Iterator[Choice]:
    from ax_tui.history.queries.sessions import sessions_by_id, short_ids
    from ax_tui.store.graph.session_lists import newest_ids

    ids = [each for each in newest_ids(subagents=bool(typed)) if each.startswith(typed)][
        :MAX_CHOICES
    ]
    for short, session in zip(short_ids(ids), sessions_by_id(ids), strict=True):
        yield [short, session.id], session.title


@_completer
def patterns(typed: str) -> Iterator[Choice]:
    from ax_tui.fixes.reflect.patterns import list_patterns
    from ax_tui.history.queries.scope import scope_at

    for each in list_patterns(scope_at(os.getcwd()))[: None if typed else MAX_CHOICES]:
        yield [short_id(each.id), each.id], each.kind


@_completer
def entries(typed: str) -> Iterator[Choice]:
    from ax_tui.store.diary import reading

    for each in reading.matching(typed or reading.ID_START)[::-1][:MAX_CHOICES]:
        yield [each.id[: reading.SHORT_ID], each.id], reading.summary(each)
