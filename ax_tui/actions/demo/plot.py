"""What happens in the demo's project, a seed shop: the work, and the habits of its agents."""

from typing import NamedTuple

from ax_tui.fixes.reflect.answer import Submitted


class Habit(NamedTuple):
    """`before` and `after` repeat from session to session: `x` is the mistake, `.` the right way, and
    a space a session in which it does not come up. One with an `after` has its fix accepted.
    """

    wrong: str
    error: str
    right: str
    output: str
    before: str
    after: str | None = None


HABITS = (
    Habit(
        "pytest -q",
        "zsh: command not found: pytest",
        "uv run pytest -q",
        "48 passed in 2.1s",
        "xx.xx.x",
    ),
    Habit(
        "npm run lint",
        'npm error Missing script: "lint"',
        "npm run lint:web",
        "No problems found.",
        "x    .  x ",
    ),
    Habit(
        "alembic check",
        "zsh: command not found: alembic",
        "uv run alembic check",
        "No new operations.",
        "xxx. ",
        ".... ........x..",
    ),
    Habit(
        "mypy shop",
        "zsh: command not found: mypy",
        "uv run mypy shop",
        "Success: no issues found",
        "x",
        "x.xx.",
    ),
    Habit(
        "python scripts/prices.py",
        "zsh: command not found: python",
        "python3 scripts/prices.py",
        "212 prices agree",
        "xx. ",
        "xxx. ",
    ),
    Habit(
        "make sitemap",
        "make: *** No rule to make target 'sitemap'.  Stop.",
        "make -C web sitemap",
        "Wrote sitemap.xml",
        "x...",
        "xxx.xx ",
    ),
    Habit(
        "sass web/old.scss",
        "zsh: command not found: sass",
        "npx sass web/old.scss",
        "Compiled.",
        "x . ",
        " ",
    ),
)

# What the person asks, the file that it touches, and the commit's subject.
TASKS = (
    (
        "The basket total is a cent off when a discount applies",
        "shop/basket.py",
        "fix: round the basket total once",
    ),
    ("We want gift cards at the checkout", "shop/checkout.py", "feat: accept gift cards"),
    ("The seed page should show sowing months", "web/seed.ts", "feat: show sowing months"),
    (
        "The postage to Zürich comes out as zero",
        "shop/postage.py",
        "fix: charge postage outside the union",
    ),
    (
        "We tell nobody when a variety is back in stock",
        "shop/stock.py",
        "feat: email when stock returns",
    ),
    ("The catalogue takes four seconds to load", "shop/catalogue.py", "perf: cache the catalogue"),
    ("The wholesale buyers need prices by the kilo", "shop/basket.py", "feat: price by weight"),
    ("The checkout crashes on an empty basket", "shop/basket.py", "fix: allow an empty basket"),
    (
        "The name 小松菜 is cut off on its label",
        "shop/catalogue.py",
        "feat: Japanese variety names",
    ),
    ("The invoices lack the VAT number", "shop/invoice.py", "fix: print the VAT number"),
    ("The search misses Latin names", "web/search.ts", "fix: search Latin names too"),
    (
        "The spring pre-orders should reserve stock",
        "shop/stock.py",
        "feat: reserve stock for pre-orders",
    ),
    ("The refunds ignore the postage that was paid", "shop/checkout.py", "fix: refund postage"),
    (
        "The packing slip should give germination rates",
        "shop/invoice.py",
        "feat: germination rates on slips",
    ),
    (
        "The stock count goes negative under load",
        "shop/stock.py",
        "fix: lock stock while it is counted",
    ),
    ("The photo gallery jumps about on phones", "web/seed.ts", "fix: steady the gallery"),
    ("The heavy parcels need a second carrier", "shop/postage.py", "feat: add a parcel carrier"),
)
RELEASE_REQUEST = "Cut a release"
# One complaint in words that no rule would group.
WORDING_COMPLAINTS = (
    "No, the page should say variety and not type",
    "You wrote seed type again. Our customers know them as varieties",
    "Please change type to variety in that label, as everywhere else",
)
# What a model might answer to the demo's dossier, each lesson with the messages that it cites.
SCRIPTED_ANSWER = (
    (
        Submitted(
            form="skill",
            title="Cut a release",
            text="To cut a release, raise the version, update the changelog, build and then tag.",
            name="cut-a-release",
            when="when asked to cut a release",
            steps=[
                "Run `uv version --bump patch`, which prints the new version.",
                "Add that version to `CHANGELOG.md`.",
                "Run `uv build`, and stop if it fails.",
                "Run `git tag -a v<version> -m Release`.",
            ],
            evidence=[],
        ),
        (RELEASE_REQUEST,),
    ),
    (
        Submitted(
            title="Say variety, not type, to customers",
            text="In pages, labels and emails, call a kind of seed a variety, and never a type.",
            evidence=[],
        ),
        WORDING_COMPLAINTS,
    ),
)
GUIDANCE = """# Seed shop

- Use `uv`, not `pip`.
- Never run `git push --force`.
- Money is held in whole cents.
"""
