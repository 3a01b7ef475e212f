"""Models of `ledger.db`. It stands alone: sessions are named by their own ids, quotes copied."""

from typing import cast

import peewee as pw
from msgspec import Struct

from ax_tui.core.findings import Backtest, Draft, Form, Origin, Status
from ax_tui.core.paths import Client
from ax_tui.core.roles import Role
from ax_tui.core.tolls import Toll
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


class Checkout(_Model):
    """A folder in which a clone has been checked out."""

    path = pw.TextField()
    clone = pw.TextField()
    moved_to = pw.TextField(null=True)

    class Meta:
        primary_key = pw.CompositeKey("path", "clone")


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
    toll = typed(Toll)
    first_at = pw.FloatField()
    last_at = pw.FloatField()
    created_at = pw.FloatField()


class LessonSource(_Model):
    """The friction with this cause in this repository feeds this lesson."""

    cause = pw.TextField()
    repository = pw.TextField()
    lesson = pw.TextField()

    class Meta:
        primary_key = pw.CompositeKey("cause", "repository")


class UntiedLesson(_Model):
    """A lesson from an earlier release, whose sources have yet to be found again."""

    id = pw.TextField(primary_key=True)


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
    corrects: bool = False
    relies_on: str = ""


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


class Profile(_Model):
    """A client's folder that a hook has fired from."""

    client = cast("pw.Field[Client]", pw.TextField())
    folder = pw.TextField()

    class Meta:
        primary_key = pw.CompositeKey("client", "folder")


class Delivery(_Model):
    """The `way` in which a hook brought an experiment's fix to a session, or held it back."""

    experiment = pw.IntegerField()
    session = pw.TextField()
    way = pw.TextField()
    at = pw.FloatField()

    class Meta:
        primary_key = pw.CompositeKey("experiment", "session", "way")


class ModelCall(_Model):
    """Recorded with an estimate before the call is made. `problem` is None once it has worked."""

    id = pw.AutoField()
    at = pw.FloatField()
    purpose = pw.TextField()
    model = pw.TextField()
    input_tokens = pw.IntegerField()
    output_tokens = pw.IntegerField()
    problem = pw.TextField(null=True)


class SkillRole(_Model):
    """The role that the user chose for a skill."""

    name = pw.TextField(primary_key=True)
    role = cast("pw.Field[Role]", pw.TextField())


class ReadRetro(_Model):
    """The user read the session's retro when the session had got to `as_of`."""

    session = pw.TextField(primary_key=True)
    as_of = pw.FloatField()


class Reflection(_Model):
    id = pw.AutoField()
    repository = pw.TextField()
    at = pw.FloatField()
    was_answered = pw.BooleanField()
    receipt = pw.IntegerField(null=True)


class Inspection(_Model):
    """A reader looked for breaches of a lesson, in one `client`'s sessions or, with "", in all."""

    id = pw.AutoField()
    lesson = pw.TextField()
    repository = pw.TextField()
    client = pw.TextField()
    at = pw.FloatField()


class Breach(_Model):
    """A turn that shows a lesson being broken, with the better words that its reader suggested."""

    lesson = pw.TextField()
    event = pw.IntegerField()
    session = pw.TextField()
    at = pw.FloatField()
    rewording = pw.TextField()

    class Meta:
        primary_key = pw.CompositeKey("lesson", "event")


class DiaryEntry(_Model):
    """`entries.Entry` as it is stored. Its JSON stays text here, as a damaged one must still be named."""

    number = pw.AutoField()
    id = pw.TextField(unique=True)
    signature = pw.TextField()
    signer = pw.TextField()
    previous = pw.TextField(null=True)
    kind = pw.TextField()
    form = pw.TextField()
    author = pw.TextField()
    at = pw.FloatField()
    session = pw.TextField(null=True)
    phase = pw.TextField()
    tags = pw.TextField()
    relations = pw.TextField()
    body = pw.TextField()

    class Meta:
        table_name = "entry"


class DiaryHead(_Model):
    """The one row is a signed mark that names the latest entry."""

    id = pw.TextField()
    signer = pw.TextField()
    signature = pw.TextField()

    class Meta:
        primary_key = False


class Trust(_Model):
    """How much the packs that a key has signed weigh."""

    signer = pw.TextField(primary_key=True)
    weight = pw.FloatField()
    name = pw.TextField()


class StoredTombstone(_Model):
    """`covers` is a `tombstones.Covers`, as JSON."""

    name = pw.TextField(primary_key=True)
    at = pw.FloatField()
    is_carried_out = pw.BooleanField()
    covers = pw.TextField()

    class Meta:
        table_name = "tombstone"


class Restoration(_Model):
    """One for each time that the ledger was restored from its backup."""

    token = pw.TextField()

    class Meta:
        primary_key = False


def identity() -> str:
    """An id for this ledger. It changes when the ledger is made again, or restored."""
    sql = "SELECT min(applied), (SELECT group_concat(token) FROM restoration) FROM schema_migration"
    return str(ledger.rows(sql).fetchall())


def has_been_used() -> bool:
    return any(model.select().exists() for model in (Lesson, DiaryEntry, Repository))
