"""The password in a URL."""

from collections.abc import Iterator

from ax_tui.core.lazy_regex import lazy
from ax_tui.core.secrets.names import is_a_password
from ax_tui.core.secrets.values import Span, is_scrambled

URL_HINT = "://"
_PASSWORD = lazy(
    r"://[^\s:/\"'`]{0,100}+:(?P<secret>(?P<port>\d{1,5}[/?#])?[^\s\"'`]{1,200}?)"
    r"@(?=[\w\[${<][^\s@/\"'`]{0,200}+(?!@))"
)


def url_passwords(text: str) -> Iterator[Span]:
    at = 0
    while url := _PASSWORD.search(text, at):
        if (is_scrambled if url["port"] else is_a_password)(url["secret"]):
            yield url.span("secret")
        at = url.end("port") if url["port"] else url.end()
