"""Any OpenAI-compatible server as a back end, such as Ollama or llama.cpp."""

import re

import msgspec
from msgspec import Struct

from ax_tui.clients.models import discovery, overflow
from ax_tui.clients.models.backend import Completion, ModelError, Request, Terms, Unusable
from ax_tui.clients.models.subprocesses import failure
from ax_tui.clients.models.terms import server_terms
from ax_tui.clients.models.transport import KEY_VARIABLE, Link
from ax_tui.core.redaction import clean
from ax_tui.core.text import one_line

_REFUSED = (400, 413, 422)
_UNKNOWN_MODEL = re.compile(r"model.{0,200}(?:not.found|not exist)|(?:invalid|unknown) model", re.I)


class _Message(Struct):
    content: str | None = None
    reasoning: str | None = None
    reasoning_content: str | None = None


class _Choice(Struct):
    message: _Message
    finish_reason: str | None = None


class _Usage(Struct):
    prompt_tokens: int | None = None
    completion_tokens: int = 0


class _Answer(Struct):
    choices: list[_Choice]
    usage: _Usage | None = None


class Server(Struct, frozen=True):
    url: str
    model: str = ""
    overhead_tokens: int = 100

    @property
    def name(self) -> str:
        return self.url + (f"#{self.model}" if self.model else "")

    def fault(self) -> str | None:
        link = Link(self.url, discovery.LOOK_SECONDS)
        try:
            status, content = link.send(f"{link.api}/models")
            if status != 200:
                raise self._failure(status, content.decode(errors="replace"))
            self._model(link)
        except ModelError as error:
            return str(error).removesuffix(".")
        return None

    def terms(self) -> Terms:
        return server_terms(self.url, self.model, KEY_VARIABLE)

    def context_tokens(self) -> int | None:
        link = Link(self.url, discovery.LOOK_SECONDS)
        try:
            return discovery.context_of(link, self._model(link))
        except ModelError:
            return None

    def complete(self, request: Request) -> Completion:
        link = Link(self.url, request.timeout, request.cancel)
        model = self._model(link)
        context = discovery.context_of(link, model)
        content = self._chat(link, model, request, context)
        try:
            answer = msgspec.json.decode(content, type=_Answer)
            choice, usage = answer.choices[0], answer.usage or _Usage()
        except (ValueError, IndexError):
            raise ModelError(f"{self.url} did not answer as a chat completions server.") from None
        # The call may have loaded the model, and only then do Ollama and LM Studio tell.
        context = discovery.context_of(link, model) or context
        return Completion(
            _text_of(choice.message),
            usage.prompt_tokens,
            usage.completion_tokens,
            self._problem(request, choice, usage, context),
        )

    def _model(self, link: Link) -> str:
        if self.model:
            return self.model
        names = discovery.model_names(link)
        if len(names) != 1:
            raise ModelError(f"No model is named. {self._choices(names)}")
        return names[0]

    def _choices(self, names: list[str]) -> str:
        if not names:
            return f"{self.url} lists no models. Load one, and name it as in {self.url}#MODEL."
        shown = [one_line(clean(name), 80) for name in names[:12]]
        more = f" and {len(names) - len(shown)} more" if len(names) > len(shown) else ""
        return f"{self.url} has {', '.join(shown)}{more}. Name one, as in {self.url}#{shown[0]}."

    def _chat(self, link: Link, model: str, request: Request, context: int | None) -> bytes:
        """A refusal costs nothing, so one that is about the answer's limit is put right here."""
        shape = {"name": "answer", "strict": True, "schema": request.schema}
        body = {
            "model": model,
            "messages": [{"role": "user", "content": request.prompt}],
            "response_format": {"type": "json_schema", "json_schema": shape},
        }
        field, limit = "max_tokens", overflow.answer_limit(request, context)
        while True:
            status, content = link.send(f"{link.api}/chat/completions", body | {field: limit})
            if status == 200:
                return content
            said = content[:4096].decode(errors="replace")
            if status in (*_REFUSED, 500) and overflow.is_overflow(said):
                context = overflow.context_in(said) or context
                fitted = overflow.answer_limit(request, context)
                if limit == request.answer_tokens:
                    raise overflow.too_long(context or request.estimate // 2)
                limit = fitted if fitted < limit else request.answer_tokens
            elif status in _REFUSED and field == "max_tokens" and "max_completion_tokens" in said:
                field = "max_completion_tokens"
            elif status in _REFUSED and field in said and limit > request.answer_tokens:
                limit = request.answer_tokens
            elif status in (400, 404):
                names = discovery.model_names(link)
                if model not in names and (
                    _UNKNOWN_MODEL.search(said) or (status == 404 and names)
                ):
                    raise ModelError(f"There is no model {model!r}. {self._choices(names)}")
                raise self._failure(status, said)
            else:
                raise self._failure(status, said)

    def _failure(self, status: int, said: str) -> ModelError:
        step = {
            401: f" Put the server's key in {KEY_VARIABLE}.",
            404: " Check the URL, which for most servers ends in /v1.",
        }
        return ModelError(f"{failure(self.url, f'HTTP {status} {said}')}{step.get(status, '')}")

    def _problem(
        self, request: Request, choice: _Choice, usage: _Usage, context: int | None
    ) -> ModelError | None:
        read, written = usage.prompt_tokens, usage.completion_tokens
        if read and overflow.was_cut(request, read, written, context):
            return overflow.too_long(context or read)
        if not read and context and request.estimate + written > context:  # It may have been cut.
            return overflow.too_long(context)
        if choice.finish_reason != "length":
            return None
        if read and context and read + request.answer_tokens > context:
            return overflow.too_long(context)
        message = choice.message
        if message.reasoning or message.reasoning_content or "think>" in (message.content or ""):
            cause, step = "Its thinking counts too. ", "Turn its thinking down on the server"
        else:
            cause, step = "", "Check the server's limit on an answer"
        return Unusable(
            f"{self.name} reached its token limit before it finished the answer. "
            f"{cause}{step}, give it a larger context, or use another model."
        )


def _text_of(message: _Message) -> str:
    """The answer without the thinking, which may hold drafts of it."""
    text = (message.content or "").strip()
    if not text:
        # A schema can keep a model from closing its thinking, and the answer is then filed there.
        thought = (message.reasoning or message.reasoning_content or "").strip()
        return thought if thought.startswith("{") and thought.endswith("}") else ""
    # Some chat templates put the opening tag in the prompt.
    if text.startswith("<think>") or ("</think>" in text and not text.startswith(("{", "```"))):
        return text.partition("</think>")[2]
    return text
