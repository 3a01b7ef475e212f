"""Where a lesson's words come from: the person, calls that worked, or only the output of a tool."""

import re
from functools import cached_property
from itertools import pairwise

from ax_tui.core.events import Event
from ax_tui.core.language.speech import lasting_sentences
from ax_tui.core.language.words import is_negative, keywords, share_of
from ax_tui.core.markdown import CODE_SPAN
from ax_tui.core.shell import commands as cmd
from ax_tui.core.shell import parser as shell
from ax_tui.core.shell.bypass import advised_parts
from ax_tui.core.shell.parser import Command
from ax_tui.core.text import code, one_line
from ax_tui.fixes.reflect.citations import Citation
from ax_tui.history.session.diagnosis import diagnose
from ax_tui.lessons.learning import verifier
from ax_tui.lessons.learning.verifier import Refused
from ax_tui.lessons.rulebook.checks import is_a_known_program
from ax_tui.store.graph import turns

MAX_RUNS_READ = 200
_BLANK = "_blank_"
_LINK = re.compile(r"\b[a-z]+://(?P<host>[^\s`\"'<>)/]+)[^\s`\"'<>)]*")
_QUOTED = re.compile(r"[\"“][^\"”]*[\"”]")
_SENTENCE_END = re.compile(r"(?<=[.!?;:])\s+")
_PLACEHOLDER = re.compile(r"<[^<>\n]{1,60}>|\.\.\.(?=\s|$)|…")
_CAMEL_JOIN = re.compile(r"(?<=[a-z])(?=[A-Z])")
_PROGRAM = re.compile(r"[\w./~-]+")
# It says when the lesson applies, often in the error's own words, and orders nothing.
_OCCASION = re.compile(r"^(?:when(?:ever)?|if)\b[^,]*,", re.IGNORECASE)
_DESCRIBES = re.compile(r"(?:the|it|its|this|these|they|…)(?!\w)", re.IGNORECASE)
_OBLIGES = re.compile(r"\b(?:must|should|needs?|always|never|ha(?:ve|s) to|to be)\b", re.IGNORECASE)
_TO_RUN = re.compile(r"\b(?:run|running|execute)\W+$", re.IGNORECASE)


class Grounds:
    """Of one lesson: `parts` are its title, text and steps."""

    def __init__(self, parts: list[str], cited: list[Citation], repository: str) -> None:
        self._parts, self._cited, self._repository = parts, cited, repository
        near = [event for c in cited for event in (*c.window.before, c.event, *c.window.after)]
        self._calls = [event for event in near if event.kind == "call"]
        self._printed = [
            " ".join(line.split()) for c in self._calls for line in c.output.splitlines()
        ]
        self.said = "\n".join(citation.said for citation in cited)

    @cached_property
    def is_a_standing_order(self) -> bool:
        words, is_a_ban = keywords(" ".join(self._parts)), any(map(is_negative, self._parts))
        return any(
            share_of(keywords(order), words) >= verifier.MIN_SHARE_OF_AN_ORDER
            and (is_a_ban or not is_negative(order))
            for citation in self._cited
            for order in lasting_sentences(citation.said)
        )

    @cached_property
    def advised(self) -> dict[Command, set[str]]:
        """Each command that it says to run, with the witnesses in which that worked."""
        failed = [
            c
            for citation in self._cited
            if not citation.is_the_person
            for c in shell.parse(citation.event.text)
        ]
        found = {}
        for part in (own for each in self._parts for own in advised_parts(each)):
            for span in CODE_SPAN.finditer(part):
                is_to_run = _TO_RUN.search(part[: span.start()]) is not None
                for command in shell.parse(_PLACEHOLDER.sub(_BLANK, span[2])):
                    worked = self._worked_in(command)
                    is_the_mistake = not worked and any(_is_a_run_of(command, e) for e in failed)
                    is_a_command = _telling_words(command) and (is_to_run or self._is_one(command))
                    if worked or (is_a_command and not is_the_mistake):
                        found[command] = worked
        return found

    @property
    def unproven(self) -> list[str]:
        never = (each for each, worked in self.advised.items() if not worked)
        return list(dict.fromkeys(" ".join(_telling_words(command)) for command in never))

    def ensure_not_from_output(self) -> None:
        """Whoever can make a tool print something must not be able to give the agent an order."""
        refusal = "Only a tool's output is behind {}. No user asked for it, and no session shows it to work."
        for command in self.advised:
            words = [word for word in command.argv if word[:1] != "-" and _BLANK not in word][:12]
            is_printed = any(all(word in line for word in words) for line in self._printed)
            is_said = all(word in self.said for word in words)
            if words and is_printed and not is_said and not self._runs_holding(words):
                raise Refused(refusal.format(code(" ".join(words))))
        for link in _LINK.finditer(" ".join(self._parts)):
            if link["host"] not in self.said and not self._runs_holding([link["host"]]):
                raise Refused(
                    f"It adds a link, {code(link[0])}, that no user gave and no call used."
                )
        worked = " ".join(
            f"{call.name} {_CAMEL_JOIN.sub(' ', call.name)} {call.text} {call.arguments or ''}"
            for call in self._calls
            if call.outcome == "ok"
        )
        tried = " ".join(citation.event.text for citation in self._cited)
        others = keywords(f"{self.said} {worked} {tried}")
        # An order may be wrapped over two lines. Words from all over the output are no order.
        passages = [keywords(f"{a} {b}") - others for a, b in pairwise([*self._printed, ""])]
        title, *told = self._parts  # A title may only name the error.
        told += lasting_sentences(title)
        for sentence in (s for each in told for s in _SENTENCE_END.split(_unquoted(each))):
            own = keywords(_OCCASION.sub("", sentence))
            only_explains = _DESCRIBES.match(sentence) and not _OBLIGES.search(sentence)
            if not only_explains and any(
                verifier.is_taken_from(own, passage) for passage in passages
            ):
                raise Refused(refusal.format(f"“{one_line(sentence, 80)}”"))

    def is_routine(self, word: str) -> bool:
        """Sessions pass it as a matter of course, and not to get past an error that is cited."""
        changes = (
            c
            for citation in self._cited
            for s in citation.found
            if s.friction.failure
            for c in s.friction.failure.changes
        )
        sessions = {family for family, _ in self._runs_holding([word])}
        return len(sessions) >= verifier.MIN_WITNESSES and all(
            word not in change.new for change in changes
        )

    def _is_one(self, command: Command) -> bool:
        """A code span may as well be a path, a name or an error."""
        is_labelled = any(word.endswith(":") for word in command.argv[:3])
        if len(command.argv) < 2 or is_labelled or not _PROGRAM.fullmatch(command.argv[0]):
            return False
        program = Command(command.argv[:1], [], {}, "", "")
        return is_a_known_program(command.argv[0]) or bool(self._worked_in(program))

    def _worked_in(self, command: Command) -> set[str]:
        found = set()
        for family, call in self._runs_holding(_telling_words(command)):
            ran = shell.parse(call.text)
            is_run = any(_is_a_run_of(command, each) for each in ran)
            if is_run and not (call.output and diagnose(call, ran)):
                found.add(family)
        return found

    def _runs_holding(self, words: list[str]) -> list[tuple[str, Event]]:
        rows = turns.runs_holding(
            words,
            {self._repository, *(citation.repository for citation in self._cited)},
            MAX_RUNS_READ,
        )
        return [
            (family, Event(0, "", 0, "call", text, "shell", outcome="ok", output=output))
            for family, text, output in rows
        ]


def _unquoted(text: str) -> str:
    """An error that is quoted explains the lesson. An order that is quoted is still an order."""

    def kept(quoted: re.Match[str]) -> str:
        words = quoted[0].strip('`"“” ')
        return words if lasting_sentences(words) else "…"

    return CODE_SPAN.sub(kept, _QUOTED.sub(kept, text))


def _telling_words(command: Command) -> list[str]:
    """What is run and with which options. Its operands differ from one occasion to the next."""
    words = (e.rpartition(f"{_BLANK}/")[2] for e in [*cmd.head(command), *cmd.options(command)[:8]])
    return list(dict.fromkeys(word for word in words if _BLANK not in word))


def _is_a_run_of(named: Command, ran: Command) -> bool:
    """It may have been run through a wrapper, or with more options."""
    given = {word.partition("=")[0] for word in ran.argv}
    words = _telling_words(named)
    return bool(words) and all(
        word in given or ("/" in word and ran.argv[0].endswith(word)) for word in words
    )
