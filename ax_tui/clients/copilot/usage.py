"""Count each reply's tokens. Older versions tell input only at shutdown, as a running total."""

from msgspec import Struct

from ax_tui.clients.copilot.rows import ModelMetrics, TokenCounts
from ax_tui.clients.transcripts import content
from ax_tui.core.events import Usage

MAX_WAITING = 1000
_KINDS = ("input", "output", "cache_read", "cache_write")


class Meter(Struct):
    """`counted` has each model's tokens so far. The `waiting` replies still lack their input."""

    counted: dict[str, list[int]] = {}
    waiting: list[Usage] = []
    has_records: bool = False

    def record(self, reply: Usage, counts: TokenCounts) -> None:
        self.has_records = True
        self._add(reply, _tokens(counts))

    def wait(self, reply: Usage) -> None:
        self.waiting = [*self.waiting[1 - MAX_WAITING :], reply]

    def share_out(self, totals: dict[str, ModelMetrics], key: int, session: str) -> list[Usage]:
        """Spread what is not yet counted evenly over the waiting replies, as prices go by request.

        A model with no such reply gets one in `session`, with a key made from `key`.
        """
        waiting, self.waiting = self.waiting, []
        totals = {content.label(model, 100): each for model, each in totals.items()}
        if not waiting or not totals:
            return []
        for reply in waiting:
            reply.model = reply.model if reply.model in totals else next(iter(totals))
        shared = []
        for number, (model, metrics) in enumerate(totals.items()):
            total = _tokens(metrics.usage or TokenCounts())
            if sum(total) < sum(self.counted.get(model, ())):  # The count began again.
                del self.counted[model]
            own = [reply for reply in waiting if reply.model == model]
            counted = self.counted.setdefault(model, [0, 0, 0, 0])
            counted[1] += sum(reply.output for reply in own)
            rest = [max(0, whole - part) for whole, part in zip(total, counted, strict=True)]
            if any(rest) and not own:
                own = [Usage(key ^ number, session, model, 0, 0, 0, 0, waiting[-1].at)]
            for place, reply in enumerate(own):
                self._add(reply, [(tokens + place) // len(own) for tokens in rest])
            shared += own
        return shared

    def _add(self, reply: Usage, tokens: list[int]) -> None:
        counted = self.counted.setdefault(reply.model, [0, 0, 0, 0])
        for place, kind in enumerate(_KINDS):
            setattr(reply, kind, getattr(reply, kind) + tokens[place])
            counted[place] += tokens[place]


def whole(tokens: float | None) -> int:
    """A count that no reply could have is damage."""
    return int(tokens) if tokens and 0 < tokens < 1 << 40 else 0


def _tokens(counts: TokenCounts) -> list[int]:
    read, written = whole(counts.cache_read_tokens), whole(counts.cache_write_tokens)
    fresh = max(0, whole(counts.input_tokens) - read - written)
    return [fresh, whole(counts.output_tokens), read, written]
