"""Judge a value by itself: a stand-in, code, plain words, or something that nobody would say."""

import re
from enum import IntEnum

from ax_tui.core.lazy_regex import lazy

MASK = "[redacted]"
# Only this much of a value is judged, which keeps the time linear.
JUDGED = 200

Span = tuple[int, int]


class Look(IntEnum):
    """`WORDS` is `swordfish`, `MIXED` is `Summer2024!`, and `RANDOM` came from a generator."""

    HARMLESS = 0
    WORDS = 1
    MIXED = 2
    RANDOM = 3


_PIECE = lazy(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|[0-9]+|[^\W\d_A-Za-z]+")
_UNSAYABLE = lazy(
    r"(?i)[^aeiouy]{5}|q[^ul]|[jvx][^aeiouycpt]|[^aeiounbd]j|[^aeiouyn]x|^[^aeiouy]+$"
)
_SHORT_WORDS = frozenset(
    """a an as at be by db do go id if in is it js me my no of ok on or os to ts ui up v cfg cli ctx
    dsn gcp gh html http https jwt npm pg pw pwd sdk sms smtp sql src ssh ssl std str tls tmp xml""".split()
)
# A variable, a template's slot, or the place where the value is kept.
_REFERENCE = lazy(
    r"""\$[{(]|\{\{|[#%]\{|<%|\{[\w.\[\]"':!()]*\}|%\(\w+\)s|%[\w.]+%$|%[sdvq]$|\\\(
      | <[^<>]*>$|<[a-z]+$|//\w+\.|\\u|\[[^\[\]]*\]$|__\w+__$|@[A-Za-z_]+@$
      | (?:[\w.-]*[:/ _-])?\\?\$(?:[A-Z_][A-Z0-9_]*|[a-z_]+\d?|\d|[?@*]|env:\w+)(?![\w$])
      | [\w.:/ -]*(?:\$[{(]|\{\{|\{[a-z_.]+\})
      | (?:~|\.\.?)/|[A-Za-z]:\\|[a-z][a-z0-9+]*://|arn:|(?:did:key:)?z6Mk|--?[a-z][a-z-]*(?:=|$)
      | (?:/[a-z_.][a-z\d_.-]*)+/?$|/(?:Users|Library|home|etc|run|var|tmp|opt|usr|mnt)/
      | \^?(?:\(\?|\(?\.[*+]|\(?\[\^|\(?\[\w-\w|\(?\\[wsdSb])""",
    re.VERBOSE,
)
# A file, a version, a date, an amount, an address, a pattern or an option's fields.
_OTHER_DATA = lazy(
    r"""[\w./@-]+\.(?:[cm]?[jt]sx?|py|rb|go|rs|cs|java|swift|md|txt|json|ya?ml|toml|env|pem|key|pub|p12|crt|sh|sql)
        (?::\d+)*$
      | [\^~<>=v]*\d+(?:\.[\dx]+)+(?:[-+][\w.]+)?$|\d{4}-\d\d-\d\d|[\d.,_]+(?:[kKmMsdh]|ms|px|%)$
      | [\w.+-]+@[a-z\d-]+\.[a-z.]+$|\^.*(?:[\[\\|]|\.[*+]|\$$)|(?:id|type|src|source|env)=[\w./$~]""",
    re.VERBOSE,
)
_GENERATED = lazy(r"(?=.*[!@#$%^&*])[A-Za-z0-9!@#$%^&*()_=+~?;:,-]{16,}")
_EXPANSION = lazy(r"\$\(\w+\)|\$(?:[A-Z_][A-Z\d_]+|[a-z_]{3,})\b|%\(\w+\)s|%[A-Z_]{3,}%")
_PLACEHOLDER = lazy(
    r"(?i)x{4}|\*{3}|•{3}|0{8}|redacted|placeholder|change[_-]?(?:me|it|this)|replace[_-]?(?:me|with|this)"
    r"|(?<![a-z\d])(?:your|dummy|fake|mock|example|sample|here$)"
)
_ELISION = lazy(r"…|\.\.\.|\[redacted\]")
_FOR_A_TEST = lazy(r"(?i)(?:test|my|some|not|no|invalid|wrong|bad|old|new|valid|expired)[ _-]")
_TERM = lazy(
    r"(?i)(?:sha|md|aes|rsa|[ehrp]s|ed|x|p|utf|base|oauth|argon|pbkdf|blake|u?int|[uif]|float|bytes|"
    r"pkcs|uuid|ipv|tls|fido|s|k|ec|i|auth|(?:var)?char)[_-]?v?\d{1,5}(?:id|[a-z]|array)?(?![a-z\d])|2fa\b"
)
_COMMON = frozenset(
    """true false null none nil undefined yes off empty blank unset missing required optional string
    str text number integer boolean bool bytes object any unknown varchar password passwd pass secret
    token key value hidden masked default auto enabled disabled always never include omit inherit
    read write bearer basic hash hashed encrypted plain plaintext bcrypt scrypt argon prompt ask
    stdin env file keyring keychain vault test foo bar todo tbd invalid incorrect wrong expired
    denied failed error found changed updated reset same-origin input await new self this""".split()
)


def look_of(value: str) -> Look:
    value = value[:JUDGED].strip()
    if is_scrambled(value):
        return Look.RANDOM
    if _stands_in(value) or _OTHER_DATA.match(value):
        return Look.HARMLESS
    if _ELISION.search(value):
        rest = next(filter(None, _ELISION.split(value)), "")
        is_telling = len(rest) >= 12 and " " not in rest and look_of(rest) == Look.RANDOM
        return Look.RANDOM if is_telling else Look.HARMLESS
    pieces = _PIECE.findall(_TERM.sub("", value, 1) if _TERM.match(value) else value)
    letters = sum(len(piece) for piece in pieces if not piece.isdigit())
    digits = sum(map(len, pieces)) - letters
    if not letters:
        return Look.RANDOM if digits >= 16 else Look.WORDS if digits >= 4 else Look.HARMLESS
    said = sum(len(piece) for piece in pieces if _is_a_word(piece))
    if len(value) >= 8 and " " not in value and said < 0.55 * letters:
        return Look.RANDOM
    if _FOR_A_TEST.match(value):
        return Look.HARMLESS
    if " " in value:
        return Look.WORDS
    is_choppy = len(pieces) >= 5 and letters + digits < 3 * len(pieces)
    has_symbols = any(each in "!@#$%^&*+" for each in value.strip("*&+!"))
    if is_choppy and len(value) >= 16 and value.isalnum():
        return Look.RANDOM
    return Look.MIXED if len(value) >= 6 and (digits or has_symbols) else Look.WORDS


def is_scrambled(value: str) -> bool:
    """Generated with punctuation, so that by chance it may start as a pattern or a call does."""
    if not _GENERATED.fullmatch(value) or (len(value) < 32 and _PLACEHOLDER.search(value)):
        return False
    pieces = _PIECE.findall(_EXPANSION.sub(" ", value))
    size = sum(map(len, pieces))
    said = sum(len(piece) for piece in pieces if len(piece) > 3 and _is_a_word(piece))
    return size >= max(10, len(value) / 2) and size < 3.2 * len(pieces) and said < 0.5 * size


def _stands_in(value: str) -> bool:
    is_trivial = len(value) < 4 or len(set(value)) < 3 or value.lower() in _COMMON
    return is_trivial or bool(_REFERENCE.match(value) or _PLACEHOLDER.search(value))


def is_a_stand_in(value: str) -> bool:
    """A variable or a placeholder."""
    is_for_a_test = _FOR_A_TEST.match(value) and not any(map(str.isdigit, value))
    return bool(is_for_a_test or _stands_in(value) or _ELISION.search(value))


def are_words(text: str) -> bool:
    return all(map(_is_a_word, text.split()))


def _is_a_word(piece: str) -> bool:
    if piece.isdigit():
        return False
    if not piece.isascii() or piece.lower() in _SHORT_WORDS:
        return True
    # A long word may have one hard spot, as "lengths" and "exfiltration" do.
    return len(piece) >= 3 and len(_UNSAYABLE.findall(piece)) <= (len(piece) >= 7)


def words_in(name: str) -> list[str]:
    return [each.lower() for each in _PIECE.findall(name)]


_CODE = lazy(
    r"[&*!@:$]{0,2}([A-Za-z_]\w*+)(?:[(\[<{]|(?:\??\.|::|->)[A-Za-z_#])|[(\[{]|/.*/[gimu]*$"
)


def is_code(value: str) -> bool:
    """Of a value that has no quotes: a call, a member, a subscript or a literal list."""
    code = _CODE.match(value)
    if not code or is_scrambled(value):
        return False
    if not code[1]:
        return look_of(value[1:]) < Look.RANDOM or not value[1:9].isalnum()
    is_a_name = code[1].islower() and code[1].isalpha() and len(code[1]) <= 4
    return (
        is_a_name
        or all(_is_a_word(each) for each in _PIECE.findall(code[1])[:2])
        or (code[1].isalpha() and look_of(code[1]) == Look.WORDS and len(code[1]) >= 8)
        or bool(_TERM.match(value))
    )
