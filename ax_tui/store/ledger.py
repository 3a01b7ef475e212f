"""Models of `ledger.db`. It stands alone: sessions are named by their own ids, quotes copied."""

from typing import cast

import peewee as pw
from msgspec import Struct

from ax_tui.core.findings import Backtest, Draft, Form, Origin, Status
from ax_tui.core.paths import Client
from ax_tui.core.verdicts import FollowUp, Observed, Opportunity, Verdict
from ax_tui.store.database import ledger
from ax_tui.store.fields import typed, typed_or_none


class _Model(pw.Model):
    class Meta:
        database = ledger
        legacy_table_names = False


class Repository(_Model):
    """A group of clones. `path` is its main checkout.

    Each clone has a row under its own id, which is `merged_into` the group's for as long as it belongs there.
    """

    id = pw.TextField(primary_key=True)
    path = pw.TextField()
    merged_into = pw.TextField(null=True)


class Clone(_Model):
    """One copy of a repository, with its worktrees. With no `git_folder`, ax never saw it on disk.

    `born` tells it from another that is made in its place, and `inode` from a copy; both are 0 until
    they are known. `stamp` changes with its settings, and is empty while it is not on disk. One that
    `is_in_doubt` had several origins under an earlier release, and so may be several projects.
    """

    id = pw.TextField(primary_key=True)
    root = pw.TextField()
    origin = pw.TextField()
    earlier_origins = typed(list[str])
    git_folder = pw.TextField()
    born = pw.IntegerField()
    stamp = pw.TextField()
    is_replaced = pw.BooleanField()
    inode = pw.IntegerField(default=0)
    has_own_branch = pw.BooleanField(default=False)
    is_in_doubt = pw.BooleanField(default=False)


class Lesson(_Model):
    """`repositories` are where it was seen, and `repository` its scope: None for the user's.

    It stops being `supported` if its witnesses turn out to be copies of one session.
    """

    id = pw.TextField(primary_key=True)
    merged_into = pw.TextField(null=True)
    supported = pw.BooleanField()
    draft = typed(Draft)
    repository = pw.TextField(null=True)
    repositories = typed(list[str])
    witnesses = pw.IntegerField()
    occurrences = pw.IntegerField()
    wasted_calls = pw.IntegerField()
    wasted_tokens = pw.IntegerField()
    first_at = pw.FloatField()
    last_at = pw.FloatField()
    created_at = pw.FloatField()


class Evidence(_Model):
    id = pw.AutoField()
    lesson = pw.TextField()
    session = pw.TextField()
    family = pw.TextField()
    event = pw.IntegerField(null=True)
    at = pw.FloatField()
    origin = cast("pw.Field[Origin]", pw.TextField())
    quote = pw.TextField()


class Statement(_Model):
    """A lesson stated outright, and not mined. `repository` and `session` may be empty.

    `cause` ties it to friction of the same kind, and is None until a catch-up has found that.
    One from a pack has its `signer`, and the number of `incidents` that came with it.
    """

    id = pw.TextField(primary_key=True)
    lesson = pw.TextField()
    repository = pw.TextField()
    session = pw.TextField()
    event = pw.IntegerField()
    at = pw.FloatField()
    origin = cast("pw.Field[Origin]", pw.TextField())
    quote = pw.TextField()
    draft = typed(Draft)
    cause = pw.TextField(null=True)
    signer = pw.TextField(default="")
    incidents = pw.IntegerField(default=0)


class Proposal(_Model):
    """Its `purpose` is `fix`, or that of its `follow_up`."""

    sig = pw.TextField(primary_key=True)
    lesson = pw.TextField()
    purpose = pw.TextField()
    form = cast("pw.Field[Form]", pw.TextField())
    status = cast("pw.Field[Status]", pw.TextField())
    merged_into = pw.TextField(null=True)
    backtest = typed(Backtest)
    covered_by = pw.TextField(null=True)
    follow_up = typed_or_none(FollowUp)
    is_withdrawn = pw.BooleanField(default=False)
    created_at = pw.FloatField()


class Decision(_Model):
    """It ends when it is undone or replaced, or when a skip runs out. The row stays."""

    id = pw.AutoField()
    sig = pw.TextField()
    status = cast("pw.Field[Status]", pw.TextField())
    reason = pw.TextField()
    witnesses = pw.IntegerField()
    at = pw.FloatField()
    ended_at = pw.FloatField(null=True)


class StoredSplice(Struct):
    """A digest is None where there was no file. `new_folders` are deepest first."""

    path: str
    offset: int
    removed: bytes
    inserted: bytes
    digest_before: str | None
    digest_after: str | None
    adds_entry: bool
    new_folders: list[str]


class Journal(_Model):
    """File edits, recorded before they are made. An unfinished entry is rolled back."""

    id = pw.AutoField()
    finished = pw.BooleanField()
    splices = pw.TextField()
    at = pw.FloatField()


class Experiment(_Model):
    """An accepted proposal, frozen as it was accepted. No `repositories` means user scope.

    `trial_seed` decides a trial's arms. `ended_by` is the sig of the proposal that took its place.
    """

    id = pw.AutoField()
    sig = pw.TextField()
    lesson = pw.TextField()
    draft = typed(Draft)
    form = cast("pw.Field[Form]", pw.TextField())
    repositories = typed(list[str])
    checkout = pw.TextField(null=True)
    clients = typed(list[Client])
    journal = pw.IntegerField()
    baseline = typed(list[Opportunity])
    accepted_at = pw.FloatField()
    closed_at = pw.FloatField(null=True)
    trial_seed = pw.TextField(null=True)
    ended_by = pw.TextField(null=True)
    observed = typed(Observed)


class LockedVerdict(_Model):
    """The latest for an experiment stands. `suggested` is what ax said at the time."""

    id = pw.AutoField()
    experiment = pw.IntegerField()
    verdict = cast("pw.Field[Verdict]", pw.TextField())
    suggested = cast("pw.Field[Verdict | None]", pw.TextField(null=True))
    at = pw.FloatField()


class Installation(_Model):
    """A settings file with ax's hooks. While it has `digest`, the backup is what to go back to."""

    path = pw.TextField(primary_key=True)
    client = cast("pw.Field[Client]", pw.TextField())
    backup = pw.TextField(null=True)
    digest = pw.TextField()


class HookedSession(_Model):
    """A session that hooks have reported. `awaits` is the mode in which it is owed a retro."""

    session = pw.TextField(primary_key=True)
    client = cast("pw.Field[Client]", pw.TextField())
    profile = pw.TextField()
    started_at = pw.FloatField(null=True)
    heard_at = pw.FloatField()
    has_ended = pw.BooleanField()
    awaits = pw.TextField(null=True)
    asked_at = pw.FloatField(null=True)
    endpoint = pw.TextField()
    failed_at = pw.FloatField(null=True)

    def stop_waiting(self) -> None:
        """Unless a hook has spoken since this row was read, which means that the session went on."""
        sql = "UPDATE hooked_session SET awaits = NULL WHERE session = ? AND heard_at = ?"
        ledger.rows(sql, self.session, self.heard_at)


class ModelCall(_Model):
    """Recorded with an estimate before the call is made. `problem` is None once it has worked."""

    id = pw.AutoField()
    at = pw.FloatField()
    purpose = pw.TextField()
    model = pw.TextField()
    input_tokens = pw.IntegerField()
    output_tokens = pw.IntegerField()
    problem = pw.TextField(null=True)


def running_experiments() -> list[Experiment]:
    """Without the corrections to documents, which have a row only so that they can be undone."""
    running = Experiment.select().where(Experiment.closed_at.is_null())
    return [experiment for experiment in running if not experiment.draft.is_correction]
