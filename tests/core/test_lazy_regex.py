import re
from pathlib import Path

import pytest

import ax_tui
from ax_tui.core.lazy_regex import lazy


def test_a_lazy_pattern_is_compiled_only_when_it_is_used():
    assert lazy("a+", re.IGNORECASE).findall("Aa b a") == ["Aa", "a"]
    broken = lazy("(unclosed")
    with pytest.raises(re.error):
        broken.match("")


def test_no_group_is_repeated_possessively():
    """Python 3.11.2, which Debian 12 has, matches those wrongly. An atomic group does the same job."""
    possessive = re.compile(r"(?<!\\)\)(?:[*+?]|\{+[\d,]+\}+)\+")
    assert possessive.search("(?:ab)*+") and possessive.search("(?:ab){2,}+")
    sources = Path(ax_tui.__file__).parent.rglob("*.py")
    assert [path.name for path in sources if possessive.search(path.read_text())] == []
