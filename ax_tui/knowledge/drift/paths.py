"""Where a line names a file or folder that has moved or gone."""

import posixpath
import re
from collections.abc import Iterator

from ax_tui.core.lazy_regex import lazy
from ax_tui.core.text import code
from ax_tui.knowledge.drift.claims import Claim, Mention, holds
from ax_tui.knowledge.drift.tree import Fate, Tree

# Not the tail of a URL, a home folder, a variable or a pattern, nor the start of a pattern.
_WORD = lazy(r"(?<![\w./@~$}\\+-])(?<![\w/]\*)(?<!\w>)(?<!:(?=//))@?([\w./][\w./@+-]*+)(?<![-_])")
_LINK_START = lazy(r"""(?:\]\(<?|^\s*\[[^\]]+\]: +|\b(?:href|src)=["']|(?:^|\s)@)$""")
_ENTRY = lazy(r"([\s│|]*(?:[├└|`+][─-]+ ?)?)([\w.@][\w./@+-]*)(?:\s+(?:[#←<(—–-]|//).*|\s\s.*|\s*)")
_FROM_THE_TOP = lazy(r'\$[\w{}:$-]*(?:ROOT|PROJECT_DIR)\}*"?/([\w./-]*\w)')
_MODULE = lazy(r"\w+(?:\.\w+)+")


def paths_in(tree: Tree, claim: Claim) -> Iterator[Mention]:
    if not tree.lost:
        return
    for found in _FROM_THE_TOP.finditer(claim.text):
        if found[1] in tree.lost and not tree.has(found[1]) and (fate := tree.fate_of(found[1])):
            mention = _mention(found.start(1), found[1], fate.now, fate)
            if holds(tree, claim, mention, fate.last_commit, is_explicit=False):
                yield mention
    entry = _ENTRY.fullmatch(claim.text) if claim.kind == "code" else None
    folders = _folders_above(claim, entry.start(2)) if entry else []
    if entry and folders:
        yield from _in_a_listing(tree, claim, entry, folders)
    may_link = any(mark in claim.text for mark in ("](", "]:", "href=", "src=", "@"))
    for found in _WORD.finditer(claim.text, entry.end(2) if entry and folders else 0):
        word = found[1].rstrip(".")
        if (
            "." in word
            or "/" in word
            or (may_link and _LINK_START.search(claim.text, 0, found.start(1)))
        ):
            yield from _in_a_word(tree, claim, found.start(1), word)


def _in_a_word(tree: Tree, claim: Claim, start: int, word: str) -> Iterator[Mention]:
    """It may be meant from the document's folder, from the top, or from any other."""
    is_a_link = bool(_LINK_START.search(claim.text[:start]))
    name = word.rstrip("/")
    short = name.removeprefix("./").removeprefix("/" if is_a_link else "")
    if not short.strip("./") or short.startswith("/"):
        return
    bases = [""] if name.startswith("/") else [posixpath.dirname(claim.path), ""]
    if claim.kind == "code" or claim.is_code_at(start):
        lines = [*claim.above] if claim.kind == "code" else []
        entered = re.findall(r"\bcd +(\S+)", "\n".join([*lines, claim.text[:start]]))
        bases = [*(each for each in entered[-1:] if tree.holds(each.rstrip("/"))), *bases]
    meant = {posixpath.normpath(posixpath.join(base, short)): base for base in bases}
    if any(map(tree.holds, meant)):
        if is_a_link and not tree.holds(next(iter(meant))):
            yield from _left_behind(tree, claim, start, name)
        return
    path = next((each for each in meant if each in tree.lost), None)
    is_explicit = path is not None and (
        is_a_link or (claim.is_code_at(start) and ("/" in word or claim.is_for_agents))
    )
    if path is None and len(ends := tree.lost_ending(short)) == 1 and not is_a_link:
        path = ends[0]
        meant[path] = path.removesuffix(short).rstrip("/")
    if path is None and is_a_link:
        yield from _left_behind(tree, claim, start, name)
    elif path is None:
        yield from _as_a_module(tree, claim, start, word)
    if path is None or not (fate := tree.fate_of(path)) or any(map(tree.has, meant)):
        return
    if (namesakes := tree.ending(short)) and not is_a_link:
        # It is still true from another folder, unless it was a whole path that has only gone deeper.
        is_whole = meant[path] in bases and "/" in name
        if not is_whole or namesakes != [fate.now] or _leads_to(claim, namesakes[0], short):
            return
        is_explicit = False
    new = fate.now and _as_written(name, fate.now, meant[path], is_a_link)
    if new and "/" not in name and meant[path] not in bases:
        new = posixpath.basename(new)
    mention = _mention(start, name, new, fate)
    if holds(tree, claim, mention, fate.last_commit, is_explicit=is_explicit):
        yield mention


def _left_behind(tree: Tree, claim: Claim, start: int, name: str) -> Iterator[Mention]:
    """A link that was right from where the document used to be."""
    if not (origin := tree.origin_of(claim.path)) or not (fate := tree.fate_of(origin)):
        return
    target = posixpath.normpath(posixpath.join(posixpath.dirname(origin), name))
    if tree.holds(target) and name in tree.text(origin, fate.last_commit):
        new = _as_written(name, target, posixpath.dirname(claim.path), True)
        yield _mention(start, name, new, fate)


def _leads_to(claim: Claim, path: str, end: str) -> bool:
    """The reader has just been told of the folder from which the path is right."""
    folder = re.escape(path.removesuffix(f"/{end}"))
    return bool(re.search(rf"\b{folder}\b(?!/\w)", "\n".join([*claim.above, claim.text])))


def _as_written(name: str, now: str, base: str, is_a_link: bool) -> str:
    if name.startswith("/"):
        return f"/{now}"
    new = posixpath.relpath(f"/{now}", f"/{base}")
    if new.startswith("../"):
        return new if is_a_link or name.startswith(("./", "../")) else now
    return f"./{new}" if name.startswith("./") else new


def _as_a_module(tree: Tree, claim: Claim, start: int, word: str) -> Iterator[Mention]:
    file = f"{word.replace('.', '/')}.py"
    if not _MODULE.fullmatch(word) or len(ends := tree.lost_ending(file)) != 1:
        return
    root, fate = ends[0].removesuffix(file), tree.fate_of(ends[0])
    if tree.ending(file) or tree.ending(file.removesuffix(".py")) or not (fate and fate.now):
        return
    if fate.now.startswith(root) and fate.now.endswith(".py"):
        mention = _mention(start, word, fate.now[len(root) : -3].replace("/", "."), fate)
        if holds(tree, claim, mention, fate.last_commit, is_explicit=False):
            yield mention


def _folders_above(claim: Claim, column: int) -> list[str]:
    """Those under which an entry of a drawn tree stands, outermost first."""
    folders: list[str] = []
    for entry in filter(None, map(_ENTRY.fullmatch, reversed(claim.above))):
        if entry.start(2) < column:
            folders, column = [entry[2].rstrip("/"), *folders], entry.start(2)
    return folders


def _in_a_listing(
    tree: Tree, claim: Claim, entry: re.Match[str], folders: list[str]
) -> Iterator[Mention]:
    """Its top may be the checkout, under any name."""
    name, beside = entry[2].rstrip("/"), posixpath.dirname(claim.path)
    tops = [folders] if tree.holds(folders[0]) else [folders, folders[1:]]
    parents = [posixpath.join(base, *each) for each in tops for base in (beside, "")]
    meant = [posixpath.normpath(posixpath.join(parent, name)) for parent in parents]
    known = next((each for each in meant if tree.holds(each) or each in tree.lost), "")
    if known not in tree.lost or tree.has(known) or not (fate := tree.fate_of(known)):
        return
    parent = known.removesuffix(name).rstrip("/")
    if parent in tree.lost and (moved := tree.fate_of(parent)):
        parent = moved.now or parent
    new = fate.now and posixpath.relpath(f"/{fate.now}", f"/{parent}")
    mention = _mention(entry.start(2), name, new, fate)
    if new != name and holds(tree, claim, mention, fate.last_commit, is_explicit=True):
        yield mention


def _mention(start: int, name: str, new: str | None, fate: Fate) -> Mention:
    old, now = fate.cause
    evidence = f"{code(old)} " + (f"moved to {code(now)}" if now else "was deleted")
    when = f" in {fate.commit[:7]}" if fate.commit else ""
    return Mention(start, start + len(name), new, f"path {old} {now or ''}", evidence + when)
