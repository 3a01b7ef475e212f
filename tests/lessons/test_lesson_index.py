"""The index finds every lesson that is the same, and few others."""

import random

from ax_tui.core.checks.builders import check_of, starting
from ax_tui.core.findings import Draft
from ax_tui.lessons.learning.lesson_index import LessonIndex
from ax_tui.lessons.learning.merging import Known, are_the_same

WORDS = "npm pnpm yarn tabs spaces squash commits docs run".split()


def known(number, title, **fields):
    draft = Draft(title, title, fields.pop("name", ""), "", [], **fields)
    return Known(str(number), draft, None)


def at_random(number, chance):
    def perhaps(share, values):
        return chance.choice(values) if chance.random() < share else ""

    words = chance.sample(WORDS, chance.randint(0, 7))
    ran = perhaps(0.4, WORDS[:3])
    return known(
        number,
        " ".join([perhaps(0.4, ["Never"]), *words]),
        name=chance.choice(WORDS[:3]),
        request=perhaps(0.1, WORDS),
        prefer=perhaps(0.4, WORDS[:3]),
        over=perhaps(0.4, [*WORDS[:3], "the"]),
        check=check_of(starting([ran]), {"outcome": ["failed"]}) if ran else None,
    )


def test_it_misses_no_lesson_that_is_the_same():
    chance, pairs = random.Random(0), 0
    lessons = [at_random(number, chance) for number in range(400)]
    index = LessonIndex(lessons[:200])
    index.like(lessons[0])
    index.add(lessons[200:])
    for one in lessons:
        same = {other.id for other in lessons if other is not one and are_the_same(one, other)}
        pairs += len(same)
        assert same <= index.like(one)
    assert pairs > 1000


def test_lessons_from_one_template_are_not_compared():
    lessons = [
        known(
            number,
            f"Run `uv run tool{number}`, not `tool{number}`",
            prefer="uv run",
            over=f"tool{number}",
            check=check_of(starting([f"tool{number}"]), {"outcome": ["failed"]}),
        )
        for number in range(50)
    ]
    index = LessonIndex(lessons)
    assert [index.like(each) for each in lessons] == [set()] * 50
