"""Ask git what a folder belongs to. No hook or helper of the repository's can run."""

import os
import re
from glob import escape, glob

from msgspec import Struct

from ax_tui.core import clock, git
from ax_tui.core.places import birth_of, branch_in, first_line

_REMOTE = re.compile(
    r"(?:[a-z+]+://)?(?:[^/]*@)?(?P<host>[^/:]{2,})(?::\d+(?=/))?[:/]+(?P<path>.+)"
)


_BORROWED_REMOTES = ('remote "upstream"', 'remote "template"')


class Checkout(Struct, frozen=True):
    """`main` is its clone's main worktree. `origin` and `remotes` are as `remote_alias` gives them."""

    root: str
    main: str
    common_folder: str
    born: int
    inode: int
    origin: str
    remotes: list[str]
    is_of_a_bare_clone: bool


def remote_alias(url: str) -> str:
    """One name for the SSH and HTTPS spellings of a remote, with no credentials in it, or else ""."""
    url = url.strip().rstrip("/").removeprefix("file://")
    if url.startswith("/"):
        return f"path:{os.path.realpath(url.removesuffix('/.git'))}"
    remote = None if url.startswith(".") else _REMOTE.fullmatch(url)
    return (
        f"remote:{remote['host']}/{remote['path'].removesuffix('.git')}".lower() if remote else ""
    )


def has_branch(checkout: Checkout, branch: str) -> bool:
    return git.resolve(checkout.root, f"refs/heads/{branch}") is not None


def inode_of(common_folder: str) -> int:
    try:
        return os.stat(common_folder).st_ino % (1 << 63)
    except (OSError, ValueError):
        return 0


def made_at(born: int) -> float:
    """A birth as a time, or 0 if it is unknown or lies ahead of the clock."""
    return born / 1e9 if born / 1e9 <= clock.now() else 0


def stamp_of(common_folder: str) -> str:
    """A fingerprint of the clone at a folder.

    It changes with the clone, its remotes and its worktrees. Empty if there is no clone.
    """
    times = []
    for name in ("config", "description"):
        try:
            times.append(os.stat(f"{common_folder}/{name}").st_mtime_ns)
        except (OSError, ValueError):
            if name == "config":
                return ""
    return str([times, list(worktrees_of(common_folder))])


def worktrees_of(common_folder: str) -> dict[str, str]:
    """Each linked worktree that is on disk, with its own git folder."""
    folders = sorted(glob(f"{escape(common_folder)}/worktrees/*"))
    links = {folder: os.path.join(folder, first_line(f"{folder}/gitdir")) for folder in folders}
    return {
        os.path.realpath(os.path.dirname(link)): each
        for each, link in links.items()
        if os.path.isfile(link)
    }


def checkout_at(folder: str) -> Checkout | None:
    """The checkout that holds an existing folder."""
    os.environ.setdefault("GIT_PYTHON_REFRESH", "quiet")  # Reading needs no git executable.
    from configparser import Error as ConfigError

    import git as gitpython

    try:
        with gitpython.Repo(folder, search_parent_directories=True, expand_vars=False) as found:
            config = found.config_reader("repository")
            remotes = {
                name: remote_alias(str(config.get_value(name, "url", "")))
                for name in config.sections()
                if name.startswith("remote ")
            }
            is_bare = config.get_value("core", "bare", False) is True
            common = os.path.realpath(found.common_dir)
    except (gitpython.GitError, OSError, ValueError, ConfigError):
        return None
    root = os.path.realpath(folder)
    while not os.path.lexists(os.path.join(root, ".git")) and root != os.path.dirname(root):
        root = os.path.dirname(root)
    if root == os.path.dirname(root):
        return None
    main = os.path.dirname(common) if os.path.basename(common) == ".git" else root
    if is_bare and (worktrees := worktrees_of(common)):
        default = branch_in(common)
        main = min(worktrees, key=lambda each: branch_in(worktrees[each]) != default)
        root = root if root in worktrees else main
    # Only its own remote: unrelated projects share a template's or a mirror's.
    is_alone = len(remotes) == 1 and remotes.keys().isdisjoint(_BORROWED_REMOTES)
    origin = next(iter(remotes.values())) if is_alone else remotes.get('remote "origin"', "")
    return Checkout(
        root, main, common, birth_of(common), inode_of(common), origin, [*remotes.values()], is_bare
    )
