"""Ask git what a folder belongs to. Only its files are read, so no hook or helper can run."""

import os
import re

from msgspec import Struct

_REMOTE = re.compile(
    r"(?:[a-z+]+://)?(?:[^/]*@)?(?P<host>[^/:]{2,})(?::\d+(?=/))?[:/]+(?P<path>.+)"
)


class Checkout(Struct, frozen=True):
    root: str
    main: str
    common_folder: str
    remotes: list[str]

    def aliases(self) -> list[str]:
        own = [f"git:{self.common_folder}", f"path:{self.root}", f"path:{self.main}"]
        return list(dict.fromkeys([*own, *filter(None, map(remote_alias, self.remotes))]))


def remote_alias(url: str) -> str | None:
    """One alias for the SSH and HTTPS spellings of a remote, with no credentials in it."""
    url = url.strip().rstrip("/").removeprefix("file://")
    if url.startswith("/"):
        return f"path:{os.path.realpath(url.removesuffix('/.git'))}"
    remote = None if url.startswith(".") else _REMOTE.fullmatch(url)
    return remote and f"remote:{remote['host']}/{remote['path'].removesuffix('.git')}".lower()


def has_branch(checkout: Checkout, branch: str) -> bool:
    """Logs are tried too, because they are not packed away as refs are."""
    return any(
        os.path.isfile(f"{checkout.common_folder}/{refs}/heads/{branch}")
        for refs in ("refs", "logs/refs")
    )


def checkout_at(folder: str) -> Checkout | None:
    """The checkout that holds an existing folder."""
    os.environ.setdefault("GIT_PYTHON_REFRESH", "quiet")  # Reading needs no git executable.
    from configparser import Error as ConfigError

    import git

    try:
        with git.Repo(folder, search_parent_directories=True, expand_vars=False) as repository:
            config = repository.config_reader("repository")
            sections = [name for name in config.sections() if name.startswith("remote ")]
            # Only its own remote: unrelated projects share a template's or a mirror's.
            own = [name for name in sections if name == 'remote "origin"' or len(sections) == 1]
            remotes = [str(config.get_value(name, "url", "")) for name in own]
            common = os.path.realpath(repository.common_dir)
    except (git.GitError, OSError, ValueError, ConfigError):
        return None
    root = os.path.realpath(folder)
    while not os.path.lexists(os.path.join(root, ".git")) and root != os.path.dirname(root):
        root = os.path.dirname(root)
    if root == os.path.dirname(root):
        return None
    main = os.path.dirname(common) if os.path.basename(common) == ".git" else root
    return Checkout(root, main, common, remotes)
