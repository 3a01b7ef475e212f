"""A session's row in `graph.db`. The other tables have too many rows for models."""

from typing import cast

import peewee as pw

from ax_tui.core.paths import Client
from ax_tui.store.database import graph


class _Model(pw.Model):
    class Meta:
        database = graph
        legacy_table_names = False


class Session(_Model):
    """`family` is the id of the session that this one descends from: one family, one witness."""

    number = pw.AutoField()
    id = pw.TextField()
    client = cast("pw.Field[Client]", pw.TextField())
    file = pw.IntegerField()
    parent = pw.TextField(null=True)
    forked_from = pw.TextField(null=True)
    family = pw.TextField()
    role = pw.TextField()
    title = pw.TextField()
    opening = pw.TextField()
    cwd = pw.TextField()
    branch = pw.TextField()
    remote = pw.TextField()
    provider = pw.TextField()
    clone = pw.TextField(null=True)
    version = pw.TextField()
    hides_title = pw.BooleanField()
    repository = pw.TextField(null=True)
    checkout = pw.TextField(null=True)
    interactive = pw.BooleanField(null=True)
    opened_at = pw.FloatField()
    started_at = pw.FloatField()
    ended_at = pw.FloatField()
    turns = pw.IntegerField()
    prompts = pw.IntegerField()
    tool_calls = pw.IntegerField()
    failed_calls = pw.IntegerField()
    interrupts = pw.IntegerField()
    rejections = pw.IntegerField()
    input_tokens = pw.IntegerField()
    output_tokens = pw.IntegerField()
    cache_read_tokens = pw.IntegerField()
    cache_write_tokens = pw.IntegerField()
    has_reflected = pw.BooleanField()
