import json
import random
import string

import pytest

from ax_tui.core.redaction import MASK, clean
from ax_tui.sources import content
from tests.support import fresh_secret_forms as fresh
from tests.support.secret_forms import FORMS, LOOK_ALIKES, made_up

SECRET = made_up("cut")


@pytest.mark.parametrize("form", FORMS)
def test_a_secret_is_masked_wherever_it_stands(form):
    for secret in (made_up(form), made_up(form, 32, "0123456789abcdef")):
        cleaned = clean(form.replace("§", secret))
        assert secret[:8] not in cleaned and secret[-8:] not in cleaned
        assert MASK in cleaned and clean(cleaned) == cleaned


@pytest.mark.parametrize("text", LOOK_ALIKES)
def test_a_look_alike_is_left_alone(text):
    assert clean(text) == text


@pytest.mark.parametrize(
    "form",
    [
        "DB_PASSWORD=§ make",
        "db:\n  password: §\n  port: 1",
        '{"password": "§", "user": "bob"}',
        "<password>§</password>",
        "psql --password § --host db",
        "postgres://app:§@db/app",
        "CREATE USER app WITH PASSWORD '§';",
    ],
)
@pytest.mark.parametrize("password", ["swordfish", "hunter2", "482913"])
def test_a_weak_password_and_nothing_else_is_masked_where_only_data_can_stand(form, password):
    assert clean(form.replace("§", password)) == form.replace("§", MASK)


def test_forms_that_were_not_tuned_on_do_not_get_worse():
    missed = [each for each in fresh.FORMS if SECRET in clean(each.replace("§", SECRET))]
    wrong = [each for each in fresh.LOOK_ALIKES if clean(each) != each]
    assert len(missed) <= 5 and not wrong, (missed, wrong)


def test_redacting_twice_changes_nothing_more():
    chance = random.Random(1)
    for number in range(1_000):
        parts = [each[: chance.randint(5, 90)] for each in chance.sample(FORMS + LOOK_ALIKES, 4)]
        once = clean(chance.choice(["", " ", "\n"]).join(parts).replace("§", made_up(number)))
        assert clean(once) == once


@pytest.mark.parametrize(
    "form",
    ["- name: DB_PASSWORD\n  value: §", "password: |\n" + "  line1of2it\n" * 40 + "  § error"],
    ids=["pair", "block"],
)
def test_a_secret_on_a_later_line_is_masked_wherever_the_text_is_cut(form):
    filler = f"{string.ascii_lowercase}\n" * 2_000
    for after in range(0, 1_400, 7):
        text = f"{filler}{form.replace('§', SECRET)}\n{filler[:after]}"
        assert SECRET[-8:] not in content.bounded(text, 500, 500) + content._excerpt(text)


def test_arguments_are_judged_by_name_and_by_value():
    given = {
        "db_pw": SECRET,
        "name": "API_TOKEN",
        "value": SECRET,
        "files": [{"text": f"password: |\n  {SECRET}\n"}],
        "token": "$TOKEN",
        "key": "Enter",
    }
    kept = content.arguments_of(given, frozenset())
    assert SECRET not in json.dumps(kept)
    assert (kept["name"], kept["token"], kept["key"]) == ("API_TOKEN", "$TOKEN", "Enter")
