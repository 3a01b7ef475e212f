"""The value that follows a secret's name, in a shell, a data file, source code or prose."""

import re
from collections.abc import Iterable, Iterator

from ax_tui.core.lazy_regex import lazy
from ax_tui.core.multi_search import folded
from ax_tui.core.secrets.names import (
    FOREIGN_PASSWORDS,
    FOREIGN_TOKENS,
    Strength,
    is_a_password,
    is_secret,
    strength_of,
)
from ax_tui.core.secrets.values import (
    JUDGED,
    Look,
    Span,
    are_words,
    is_code,
    is_scrambled,
    look_of,
    words_in,
)

_FOREIGN = dict.fromkeys(FOREIGN_PASSWORDS, Strength.PASSWORD)
_FOREIGN |= dict.fromkeys(FOREIGN_TOKENS, Strength.TOKEN)
NAME_HINTS = frozenset(
    (*"pass pw secret token key cred auth psk _pat salt cookie sessionid".split(), *_FOREIGN)
)
# The rest of a name, from its hint on. This rules out "passed" and "author" at little cost.
_NAME_END = lazy(
    r"(?i:pass(?:w(?:or)?ds?|phrase|code)?|pwd?|secrets?|tokens?|keys?|cred(?:ential)?s?"
    r"|auth(?:orization)?|psk|_pat|salt|cookie|sessionid)(?:key)?(?![a-z])[A-Za-z0-9_-]{0,40}+"
)
_NAME_START = lazy(
    r"(?i)[a-z0-9_.-]{0,40}(?: (?:ipa|ssecca|terces|esnecil|etavirp)\b)?"
)  # Reversed.
_JOINT = lazy(
    r"""(?P<pair>\\?["']?(?:,|[ ]\{)?(?:\n[ ]{1,40}[a-z]{1,20}[ ]{0,20}[:=][^\n]{1,100}){0,2}?
            \s{1,40}\\?["']?(?i:(?:parameter|secret|string)?value|default)\\?["']?[ ]{0,20}[:=][ ]*
          | \\?["'],\\?["'](?i:[a-z]{0,12}value)\\?["']:
          | </\w{1,20}>\s{0,40}<(?:string|value)>)
      | (?P<tag>(?:["']|[ ][^<>\n]{0,60}["'])?>\s{0,40}(?:<!\[CDATA\[)?(?=[^<>]{1,300}(?:</|\]\]>)))
      | (?P<sign>\\?["'`]?\]?(?:\[\d*\]|\*\*)?
          (?:\??:[ ]?[\w&'\[\]|.<>? ]{1,30}?(?=[ ]=)|[ ]string(?=[ ]=))?
          [ \t]{0,40}(?::-(?=\S)|[:?]=|\|\|=|\?\?=|=>|={1,3}|!==?|<-|:(?!:)|：)(?:\*\*(?=[ ]))?[ \t]{0,40})
      | (?P<argument>\\?["'],[ ]?|\(|["']?[\])]?[ ](?:\|\||\?\?|or)[ ])(?=\\?["'])
      | (?P<gap>`?[ \t]{1,40}(?:\|[ \t]{1,40})?)""",
    re.VERBOSE,
)
_QUOTED = lazy(
    r"""(?:[bru@N]|[A-Za-z:.\[\]]{0,20}(?:Secret|Str|String|from|byte)\()?"""
    r"""(?:\"\"\"\s?(.{1,4000}?)\"\"\"|\\"([^"\n]{1,4000}?)\\"|"((?>(?:[^"\\\n]|\\.){1,4000}))"|'([^'\n]{1,4000}+)'"""
    r"""|`([^`\n]{1,4000}+)`|[“‘«「]([^”’»」\n]{1,200}+)|\*\*([^\s*]{1,200}+)\*\*"""
    r"""|(?:%[qQ]|qq?)\{([^{}\n]{1,200}+)\})"""
)
# Up to the next field of a query, a connection string or a list of arguments.
_LETTER = r"""(?:[^\s"'`&;,<\\\u3000-\u9fff\uac00-\ud7af\uff00-\uffef]|[&;,](?![\s&]|[\w ]{1,30}=)|<(?!/)|\\(?!["']))"""
_BARE = lazy(rf"(?:[\"'](?![+.,)]))?({_LETTER}{{1,{JUDGED}}}+)")
_REST = lazy(rf"{_LETTER}*+")
_WHOLE_WORD = lazy(rf"[^\s\"'`]{{16,{JUDGED}}}+")
_MORE_FIELDS = lazy(r"(?:[&;,][A-Za-z_]{2,30}=[\w.%+-]*)+$|&&[a-z]+$")
# An app password, as mail providers show it.
_SPACED = lazy(r"[a-z]{4}(?: [a-z]{4}){3}(?![\w-])")
_BLOCK = lazy(r"[|>][+-]?\d? *\n([ \t]+)(\S.*+(?>(?:\n\1.*+){0,200}))")
_BELOW = lazy(r"\s{0,4}\n(?:```\w* ?\n)?[ \t]*+(?:- )?(?=[^\s:=]{6,200}+=*+ ?(?:\n|$))")
_FIRST_ENTRY = lazy(r"\n[ ]{1,40}[\w-]{1,40}: ")
_LINE_END = lazy(r"[ \t]*+(?:\n|$|#)")
_LINKS = "(?:is|was) (?:now|still|just)|is|was|to|be|as|use|now|ist|lautet|est|es|é|è|är|er|on|это|[-–—→]|->"
_SAID = lazy(
    rf"(?:[ ]?[^\s.,;:=(){{}}]{{1,24}}+){{0,6}}?(?:[ ](?:{_LINKS}):?[ ]|[ ]?[:：][ ]?)"
    r"|[^\x00-\x7f]{0,8}[ ]?[:：=]?[ ]?"
)
_SETTER = lazy(r"(?:^|\.)(?:set|with|password$)")
_NEARBY = lazy(r"""[^\n]{0,50}?[ "'`](?P<word>[A-Za-z0-9!#%*+]{12,200}+=*+)(?![\w(/@-]|\.\w)""")
_SENTENCE_MARKS = ".,;:?"


def named_secrets(text: str, hints: Iterable[str]) -> Iterator[Span]:
    lower = folded(text).decode()
    for hint in hints:
        needle = hint if hint.isascii() else folded(hint).decode()
        at = lower.find(needle)
        while at >= 0:
            span = None
            if hint in _FOREIGN:
                end, strength = at + len(hint), _FOREIGN[hint]
                span = (
                    _in_prose(text, end, strength)
                    or _assigned(text, at, end, Strength.TOKEN)
                    or _soon_after(text, end, strength)
                )
            elif name := _NAME_END.match(text, at):
                span = _after_a_name(text, at, name.end())
            if span:
                yield span
            at = lower.find(needle, span[1] if span else at + 1)


def _after_a_name(text: str, at: int, end: int) -> Span | None:
    lead = _NAME_START.match(text[max(0, at - 50) : at][::-1])
    start = at - (lead.end() if lead else 0)
    strength = strength_of(text[start:end].replace("İ", "I").replace("\u212a", "K"))
    if not strength:
        return None
    if text[start:end].lower() == "pass":  # Mostly a verb, or a test's result.
        is_a_word = text.startswith("PASS:", start) or text.startswith((" `", " '"), end)
        return None if is_a_word else _assigned(text, start, end, strength)
    return (
        _assigned(text, start, end, strength)
        or _in_prose(text, end, strength)
        or _soon_after(text, end, strength)
    )


def _assigned(text: str, start: int, end: int, strength: Strength) -> Span | None:
    if not (joint := _JOINT.match(text, end)):
        return None
    at, kind, name = joint.end(), joint.lastgroup, text[start:end]
    if kind != "gap" and (block := _BLOCK.match(text, at)):
        is_one = strength > Strength.KEY and look_of(block[2]) and ": " not in block[2][:JUDGED]
        return block.span(2) if is_one or is_secret(strength, block[2], True) else None
    if kind == "sign" and (entry := _FIRST_ENTRY.match(text, at)) and name.endswith("s"):
        return _value(text, entry.end(), Strength.KEY, False, False)
    if kind == "sign" and (below := _BELOW.match(text, at)):
        return _value(text, below.end(), strength, False, False)
    is_set = kind in ("pair", "tag") or (
        kind == "gap" and name.startswith("--") and _is_last_in_command(text, at)
    )
    if kind == "gap" and not is_set:
        if name.startswith("-") or name.isupper() or "_" in name or text[at : at + 1] == '"':
            return _value(text, at, strength, False, text.startswith("'", at))
        return _spoken(text, at, strength)
    if kind == "sign":
        sign = joint[0].strip()
        is_a_variable = joint[0] == "=" and name.isupper()
        is_a_field = joint[0] == "=" and (name[0] == "-" or text[start - 1 : start] in ";?&")
        is_set = (
            is_a_variable
            or is_a_field
            or (sign in ":=" and _is_a_setting(text, start, at, joint[0]))
        )
        if is_a_variable and strength == Strength.PASSWORD and (span := _password(text, at)):
            return span
        if is_a_variable and strength < Strength.PASSWORD:  # The environment holds few other keys.
            span = _value(text, at, Strength(strength + 1), True, True)
            return span if span and span[1] - span[0] >= 8 else None
    if joint[0] == "(" and not _SETTER.search(name):
        strength = Strength.KEY
    return _value(text, at, strength, is_set, kind != "argument" or joint[0] == "(")


def _password(text: str, at: int) -> Span | None:
    """What follows `DB_PASSWORD=`."""
    if quoted := _QUOTED.match(text, at):
        group = quoted.lastindex or 0
        is_literal = text[at] != "`" and not quoted[group].startswith((" ", ","))
        return quoted.span(group) if is_literal and is_a_password(quoted[group]) else None
    if span := _value(text, at, Strength.PASSWORD, True, True):
        return span
    bare = _BARE.match(text, at)
    if not bare or bare[1].endswith("...") or not is_a_password(value := _trimmed(bare[1])):
        return None
    return bare.start(1), bare.start(1) + len(value)


def _generated(text: str, at: int, strength: Strength, is_set: bool) -> Span | None:
    """A value that goes on past the spaces or the punctuation that would end another."""
    spaced = _SPACED.match(text, at) if strength == Strength.PASSWORD else None
    if spaced and (is_set or not are_words(spaced[0])):
        return spaced.span()
    if not (word := _WHOLE_WORD.match(text, at)) or len(word[0]) == JUDGED:
        return None
    value = _trimmed(_MORE_FIELDS.sub("", word[0]))
    return (at, at + len(value)) if is_scrambled(value) else None


def _is_last_in_command(text: str, at: int) -> bool:
    """`--password swordfish --host db`, as against "use --password instead of the variable"."""
    word, _, rest = text[at : at + JUDGED].partition("\n")[0].partition(" ")
    return (not rest and word[-1:].isalnum()) or rest.startswith(("-", "\\", "&", "|"))


def _is_a_setting(text: str, start: int, at: int, sign: str) -> bool:
    """One lower-case word alone on its line, as in YAML. Code has a comma, a type or a member there."""
    before = text[max(0, start - 60) : start].rpartition("\n")[2]
    word = _BARE.match(text, at)
    is_alone = word and not before.strip(" \t-") and _LINE_END.match(text, word.end())
    return bool(
        is_alone
        and word
        and word[1].isalnum()
        and (word[1].islower() or word[1].isdigit())
        and sign != " = "
    )


def _value(text: str, at: int, strength: Strength, is_set: bool, is_data: bool) -> Span | None:
    """`is_set` and `is_data` say that a bare word, or a quoted one, could only be the value."""
    if quoted := _QUOTED.match(text, at):
        group = quoted.lastindex or 0
        if text[at] == "`" and not is_data and is_code(quoted[group]):
            return None
        is_literal = is_data and text[at] != "`" and not quoted[group].startswith((" ", ","))
        return quoted.span(group) if is_secret(strength, quoted[group], is_literal) else None
    if span := _generated(text, at, strength, is_set):
        return span
    if not (bare := _BARE.match(text, at)):
        return None
    value = _trimmed(bare[1])
    if bare[1].endswith("...") or not is_secret(strength, value, is_set) or is_code(value):
        return None
    rest = _REST.match(text, bare.end()) if len(bare[1]) == JUDGED else None
    return bare.start(1), rest.end() if rest else bare.start(1) + len(value)


def _trimmed(value: str) -> str:
    """Without what closes the sentence or the brackets around it."""
    value = value.removesuffix("]]>").rstrip(_SENTENCE_MARKS)
    while value[-1:] in tuple(")]}") and value.count(value[-1]) > value.count(
        "([{"[")]}".index(value[-1])]
    ):
        value = value[:-1].rstrip(_SENTENCE_MARKS)
    return value


def _in_prose(text: str, end: int, strength: Strength) -> Span | None:
    """As in "the password for staging is …"."""
    at = end
    for _ in range(2):
        if not (said := _SAID.match(text, at)) or said.end() == at:
            return None
        at = said.end()
        below = _BELOW.match(text, at) if said[0].rstrip().endswith((":", "：")) else None
        if span := _spoken(text, below.end() if below else at, strength):
            return span
    return None


def _soon_after(text: str, end: int, strength: Strength) -> Span | None:
    """Whatever the syntax or the language, a generated word just after a secret's name is one."""
    near = _NEARBY.match(text, end)
    if not near or not (look := look_of(word := near["word"])):
        return None
    if look < Look.RANDOM and (look < Look.MIXED or len(words_in(word)) < 0.4 * len(word)):
        return None
    may_be_a_hash = word.islower() and (strength < Strength.PASSWORD or len(word) in (12, 40, 64))
    return None if may_be_a_hash or word.isdigit() else near.span("word")


def _spoken(text: str, at: int, strength: Strength) -> Span | None:
    """Prose is full of names and numbers, so there a value must look the part."""
    if not (span := _value(text, at, strength, False, False)):
        return None
    value = text[span[0] : min(span[1], span[0] + JUDGED)]
    is_one_word = not any(each in "-_/.:=" for each in value)
    if look_of(value) == Look.RANDOM:
        is_a_commit = len(value) in (7, 8, 40) and all(each in "0123456789abcdef" for each in value)
        least = {Strength.PASSWORD: 8, Strength.TOKEN: 12}.get(strength, 20)
        is_long = len(value) >= (least if is_one_word else least + 4)
        return span if is_long and not (is_a_commit and strength == Strength.KEY) else None
    is_likely = strength == Strength.PASSWORD or (strength == Strength.TOKEN and len(value) >= 10)
    is_a_name = not is_one_word and value.islower()
    return span if is_likely and not is_a_name else None
