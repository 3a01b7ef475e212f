"""Read a repository with git. Nothing is written, fetched, or run on the repository's say-so."""

import io
import os
import re
import subprocess
from collections.abc import Iterator

from msgspec import Struct

from ax_tui.core.errors import AxError
from ax_tui.core.redaction import clean
from ax_tui.core.text import clip, one_line, subject_of

TIMEOUT_SECONDS = 60
MAX_FILES = 300
_VARIABLES = {"GIT_OPTIONAL_LOCKS": "0", "GIT_NO_LAZY_FETCH": "1", "LC_ALL": "C"}
_SETTINGS = (
    *("core.fsmonitor=false", "core.quotePath=false", "log.showSignature=false"),
    *(
        "log.showRoot=true",
        "protocol.allow=never",
        "i18n.logOutputEncoding=UTF-8",
        "color.ui=false",
    ),
)
# `--all` with every ref excluded leaves the HEAD of each worktree. Stashes and notes are not work.
_WORK = ("--exclude=refs/*", "--all", "--branches", "--remotes", "--tags")


class GitError(AxError):
    pass


class NoGit(GitError):
    pass


class LoggedCommit(Struct, frozen=True):
    sha: str
    authored_at: float
    committed_at: float
    author: str
    subject: str
    body: str
    files: list[str]


def run(folder: str, *arguments: str, stdin: str = "", settings: tuple[str, ...] = ()) -> str:
    return _output(folder, *arguments, stdin=stdin, settings=settings).decode(errors="replace")


def _output(folder: str, *arguments: str, stdin: str, settings: tuple[str, ...] = ()) -> bytes:
    # Under one of git's own hooks, its variables would name another repository.
    inherited = {
        name: value
        for name, value in os.environ.items()
        if not name.startswith("GIT_") or name.startswith("GIT_CONFIG_")
    }
    options = [word for each in (*_SETTINGS, *settings) for word in ("-c", each)]
    try:
        done = subprocess.run(
            ["git", "-C", folder, *options, *arguments],
            input=stdin.encode(),
            capture_output=True,
            env=inherited | _VARIABLES,
            timeout=TIMEOUT_SECONDS,
        )
    except OSError:
        raise NoGit("git cannot be run. Install it, or put it on the PATH.") from None
    except subprocess.TimeoutExpired:
        raise GitError(f"git took over {TIMEOUT_SECONDS} seconds in {folder}.") from None
    if done.returncode:
        said = one_line(done.stderr.decode(errors="replace").partition("\n")[0])
        raise GitError(f"git could not read {folder}: {said}")
    return done.stdout


def blobs(folder: str, names: list[str]) -> Iterator[str]:
    """The text of each `REVISION:PATH`, in one call. It is empty where there is no such file."""
    asked = "".join("\n" if "\n" in name else f"{name}\n" for name in names)
    stream = io.BytesIO(_output(folder, "cat-file", "--batch", stdin=asked))
    for _ in names:
        header = re.fullmatch(rb"\w+ (\w+) (\d+)\n", stream.readline())
        data = stream.read(int(header[2]) + 1)[:-1] if header else b""
        yield data.decode(errors="replace") if header and header[1] == b"blob" else ""


def run_on_files(checkout: str, *arguments: str) -> str:
    """For a command that reads the working tree, and so would start the configured filters."""
    keys = run(checkout, "config", "--list", "--name-only", "-z").split("\0")
    filters = {key.rpartition(".")[0] for key in keys if key.startswith("filter.")}
    off = (f"{name}.{key}" for name in filters for key in ("clean=", "process=", "required=false"))
    return run(checkout, *arguments, settings=tuple(off))


def newest_commits(folder: str, since: float, limit: int) -> dict[str, float]:
    """Each SHA, with the time at which it was committed."""
    bounds = (f"--max-age={max(0, int(since))}", f"--max-count={limit}")
    lines = run(folder, "rev-list", "--timestamp", *bounds, *_WORK).splitlines()
    return {sha: float(at) for at, sha in map(str.split, lines)}


def resolve(folder: str, revision: str) -> str | None:
    try:
        wanted = ("--verify", "--quiet", "--end-of-options", f"{revision}^{{commit}}")
        return run(folder, "rev-parse", *wanted).strip()
    except GitError:
        return None


def branches_holding(checkout: str, path: str, text: str) -> list[str]:
    """Of the latest local branches, those whose copy of a file has this text. Raises GitError for none."""
    options = ("--format=%(refname)", "--sort=-committerdate", "--count=200", "refs/heads")
    branches = run(checkout, "for-each-ref", *options).split()
    found = (
        run(checkout, "grep", "-lF", "--no-textconv", "-e", text, *branches, "--", path)
        if branches
        else ""
    )
    return [line.partition(":")[0].removeprefix("refs/heads/") for line in found.splitlines()]


def own_name(folder: str) -> str:
    """The name under which the user commits."""
    return clean(run(folder, "config", "--default", "", "--get", "user.name").strip())


def merged_by(folder: str, sha: str) -> list[str]:
    """The commits that a merge brought in, newest first. None for any other commit."""
    try:
        return run(folder, "rev-list", "--max-count=100", f"{sha}^1..{sha}").split()[1:]
    except GitError:
        return []


def read_commits(folder: str, shas: list[str]) -> Iterator[LoggedCommit]:
    """Read commits, with the files that each changed.

    Only names are listed, which needs no file's content, so a partial clone is enough.
    """
    if not shas:
        return
    # The oldest commit of a shallow clone would seem to add every file.
    cut_off = _shallow_ends(folder)
    fields = "--format=%x00%x01%H%x00%at%x00%ct%x00%an%x00%s%x00%b"
    options = ("--no-walk=unsorted", "--stdin", "--name-only", "--no-renames", "--no-notes", "-z")
    text = run(folder, "log", fields, *options, stdin="\n".join(shas) + "\n")
    for record in text.split("\0\1")[1:]:
        sha, authored_at, committed_at, author, subject, body, *names = (record + "\0").split("\0")
        files = [] if sha in cut_off else [clean(name.lstrip("\n")) for name in names[:MAX_FILES]]
        yield LoggedCommit(
            sha,
            float(authored_at or committed_at or 0),
            float(committed_at or 0),
            clean(author[:200]),
            subject_of(clean(subject[:2_000])),
            clip(clean(body[:30_000].strip()), 6_000),
            list(filter(None, files)),
        )


def _shallow_ends(folder: str) -> list[str]:
    path = os.path.join(folder, run(folder, "rev-parse", "--git-path", "shallow").strip())
    try:
        with open(path, encoding="ascii", errors="replace") as file:
            return file.read().split()
    except OSError:
        return []


def changed_files(checkout: str) -> list[str]:
    """Staged, unstaged and untracked."""
    options = ("--porcelain", "-z", "--no-renames", "--untracked-files=all", "--ignore-submodules")
    entries = run_on_files(checkout, "status", *options).split("\0")
    return list(dict.fromkeys(entry[3:] for entry in entries if entry))


def files_since(checkout: str, base: str) -> list[str]:
    """Those changed by the commits that HEAD has and `base` lacks."""
    if (start := resolve(checkout, base)) is None:
        raise GitError(f"git knows no commit or branch {base!r} here. Name one, such as main.")
    options = ("--name-only", "--no-renames", "--no-ext-diff", "--no-textconv", "-z")
    return list(filter(None, run(checkout, "diff", *options, f"{start}...HEAD").split("\0")))


def last_commits(checkout: str, number: int) -> list[LoggedCommit]:
    """Empty before the first commit."""
    if resolve(checkout, "HEAD") is None:
        return []
    return list(read_commits(checkout, run(checkout, "rev-list", f"-{number}", "HEAD").split()))


def files_named(checkout: str, *patterns: str) -> list[str]:
    """In any folder, tracked or not, but not ignored."""
    anywhere = (f":(glob)**/{pattern}" for pattern in patterns)
    listed = run(checkout, "ls-files", "-zco", "--exclude-standard", "--", *anywhere)
    return listed.split("\0")[:-1]


def line_times(checkout: str, path: str) -> dict[int, float]:
    """When each line of a tracked file was committed. Lines not yet committed are left out."""
    times: dict[int, float] = {}
    number, is_committed = 0, False
    blame = (
        "blame",
        "--line-porcelain",
        "--no-textconv",
        "--no-ignore-revs-file",
        "-w",
        "--",
        path,
    )
    for line in run_on_files(checkout, *blame).split("\n"):
        first, _, rest = line.partition(" ")
        if len(first) in (40, 64) and first.isalnum():
            number, is_committed = int(rest.split()[1]), bool(first.strip("0"))
        elif first == "author-time" and is_committed:
            times[number] = float(rest)
    return times
