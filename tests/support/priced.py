"""A session whose replies name a model and count their tokens."""

from tests.support.transcripts import Claude, new_id

# What one of its replies costs, unless told otherwise: 100,000 cached tokens in and 1,000 out.
A_CALL = 0.045


class Priced(Claude):
    model = "claude-sonnet-4-6"
    usage = {"cache_read_input_tokens": 100_000, "output_tokens": 1_000}

    def using(self, model=None, **usage):
        self.model, self.usage = model or self.model, usage or Priced.usage
        return self

    def reply(self, block):
        message = {"id": new_id(), "model": self.model, "content": [block], "usage": self.usage}
        return self.row("assistant", message=message)
