"""How strongly a name says that its value is a secret, and what the value must then look like."""

from enum import IntEnum
from functools import lru_cache

from ax_tui.core.lazy_regex import lazy
from ax_tui.core.secrets.values import JUDGED, Look, is_a_stand_in, is_code, look_of, words_in


class Strength(IntEnum):
    """A `KEY` may be any kind of key. A `TOKEN` is generated, and a `PASSWORD` may be any word."""

    NONE = 0
    KEY = 1
    TOKEN = 2
    PASSWORD = 3


# "Password", then "key" or "token", in other languages.
FOREIGN_PASSWORDS = """passwort kennwort contraseña contrasena senha wachtwoord lösenord hasło haslo heslo
    salasana şifre parola jelszó пароль Пароль 密码 密碼 口令 パスワード 비밀번호 암호""".split()
FOREIGN_PASSWORDS += ["mot de passe", "mật khẩu", "kata sandi", "كلمة المرور", "पासवर्ड"]
FOREIGN_TOKENS = """jeton clave chave clé schlüssel ключ Ключ токен Токен
    密钥 秘钥 金鑰 令牌 トークン APIキー 토큰""".split()

_PASSWORD = lazy(
    r"\w*(?:passw(?:or)?d|passphrase|passcode|secret)|(?:db|pg|ssh|store|key|require|admin|root|user)?(?:pass|pwd?)|psk"
)
_TOKEN = lazy(
    r"\w*(?:token|(?:api|access|secret|private|account|master|app|auth|license)key)|cred(?:ential)?s?|authorization|masterauth"
)
_KEY = frozenset("key keys auth pat salt cookie sessionid secrets tokens passwords".split())
_SECRET_KINDS = frozenset(
    """api access secret private account master app auth license licence signing encryption client
    service admin subscription deploy shared role hmac jwt session""".split()
)
_OTHER_KINDS = frozenset(
    """public pub publishable cache primary foreign sort partition idempotency row object map lookup
    storage dedupe host page next continuation cancellation sync max min num total first second
    render tests has is""".split()
)
# A name may go on, as in `API_KEY_PROD`, unless it is then about the secret.
_ABOUT = frozenset(
    """file path dir name names type kind url uri id ids count limit usage len length size budget hash
    digest fingerprint env var ref arn field label prompt hint policy prefix suffix header endpoint
    format mode method provider source store expiry expires expiration ttl timeout at version error
    message required enabled stdin regex pattern algorithm alg user username host domain scope index
    rate code input reset text title placeholder class command helper sha exchange""".split()
)
_NAMES_ONE = lazy(
    r"(?:[A-Z][A-Z\d]*(?:_[A-Z\d]+)+|[\w.:/-]*(?:[_.:/-](?i:password|secret|token|key)|[a-z](?:Password|Secret|Token|Key)))$"
)
# A call, a subscript, or a member that has no digit or is named as a constant.
_LOOKS_UP = lazy(
    r"[\w.:]+(?:[\[(](?:[A-Za-z_.,=()\[\]]*|\d{1,3}[\])].*)$|\.[A-Z_][A-Z\d_]+$)|[a-z_]+(?:\.[A-Za-z_]+)+$"
)


@lru_cache(maxsize=4096)
def strength_of(name: str) -> Strength:
    words = words_in(name)
    if words in (["pwd"], ["oldpwd"]) and name.isupper():
        return Strength.KEY
    for index in reversed(range(max(0, len(words) - 4), len(words))):
        word, before = words[index], words[index - 1] if index else ""
        if word in _ABOUT:
            break
        if strength := _of_a_word(word, before):
            goes_on = any(word.isalpha() for word in words[index + 1 :])
            if before in _OTHER_KINDS or (goes_on and strength == Strength.KEY):
                break
            is_vague = goes_on or words == ["pass"]
            return Strength(strength - 1) if is_vague else strength
    return Strength.NONE


def _of_a_word(word: str, before: str) -> Strength:
    if _PASSWORD.fullmatch(word) or (word, before) == ("key", "secret"):
        return Strength.PASSWORD
    if _TOKEN.fullmatch(word) or (word == "key" and before in _SECRET_KINDS):
        return Strength.TOKEN
    return Strength.KEY if word in _KEY else Strength.NONE


def is_secret(strength: Strength, value: str, is_literal: bool) -> bool:
    """`is_literal` where the syntax says that this is data, so that it cannot be prose or code."""
    look = look_of(value) if strength else Look.HARMLESS
    if look == Look.RANDOM:
        return strength > Strength.KEY or len(value) >= 12
    if look == Look.HARMLESS or _NAMES_ONE.match(value[:100]):
        return False
    if look == Look.MIXED:
        return strength > Strength.KEY or (len(value) >= 14 and value.isalnum())
    return is_literal and strength == Strength.PASSWORD and not _is_a_sentence(value)


def is_a_password(value: str) -> bool:
    """Where nothing else can stand, all is one but a variable or a placeholder."""
    value = value[:JUDGED].strip()
    if look_of(value) == Look.RANDOM and not is_code(value):
        return True
    if is_a_stand_in(value) or _NAMES_ONE.match(value[:100]) or _LOOKS_UP.match(value):
        return False
    return any(map(str.isalnum, value)) and (
        not _is_a_sentence(value) or look_of(value) > Look.WORDS
    )


def _is_a_sentence(value: str) -> bool:
    """A passphrase is several words too, but has no capital, stop or little word."""
    words = value.split()
    if len(words) == 1:
        return not value.isascii() and not any(map(str.isdigit, value))
    return len(words) < 3 or not all(
        word.isalpha() and word.islower() and len(word) > 3 for word in words
    )
