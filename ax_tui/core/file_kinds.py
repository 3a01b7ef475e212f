"""What kind of file a path names."""

import re

# The extensions of source files, by the family of tools that checks them.
LANGUAGES = {
    extension: language
    for language, extensions in {
        "python": "py pyi",
        "node": "js jsx mjs cjs ts tsx mts cts vue svelte astro",
        "go": "go",
        "rust": "rs",
        "ruby": "rb erb",
        "jvm": "java kt kts scala groovy clj",
        "dotnet": "cs fs",
        "swift": "swift",
        "c": "c h cc cpp hpp cxx m mm",
        "php": "php",
        "elixir": "ex exs",
        "other": "sh bash zsh lua dart zig hs ml sql tf r jl pl",
    }.items()
    for extension in extensions.split()
}
_PROSE = frozenset("md mdx markdown rst txt adoc png jpg jpeg gif svg pdf".split())
_TEST = re.compile(r"(?i:(?:^|[/_.-])(?:tests?|specs?|e2e)(?:[/_.-]|$))|[a-z]Tests?[/.]")


def extension_of(path: str) -> str:
    stem, _, extension = path.rpartition("/")[2].rpartition(".")
    return extension.lower() if stem else ""


def is_code(path: str) -> bool:
    return extension_of(path) in LANGUAGES


def is_prose(path: str) -> bool:
    if path.rpartition("/")[2] in ("README", "LICENSE", "NOTICE", "CHANGELOG", "AUTHORS"):
        return True
    return extension_of(path) in _PROSE and not path.endswith(
        ("requirements.txt", "CMakeLists.txt")
    )


def is_test(path: str) -> bool:
    return _TEST.search(path) is not None
