import json
import random
import string

import pytest

from ax_tui.clients.transcripts import content
from ax_tui.core.redaction import MASK, clean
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
    assert len(missed) <= 2 and not wrong, (missed, wrong)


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


@pytest.mark.parametrize("form", ["DB_PASSWORD=§", 'DB_PASSWORD="§"', "postgres://app:§@db/x"])
@pytest.mark.parametrize(
    "password", ["P@ssw0rd.io", "John.Smith99", "my-Dog-Rex-2019!", "Test-Prod#2024", "^Rex2019"]
)
def test_a_password_may_look_like_other_data(form, password):
    assert clean(form.replace("§", password)) == form.replace("§", MASK)


@pytest.mark.parametrize("form", ["SECRET_KEY=§", 'SECRET_KEY = "§"', "password: §", "a://b:§@c"])
def test_no_part_of_a_key_with_punctuation_is_left(form):
    for seed in range(100):
        key = made_up(seed, 50, string.ascii_lowercase + string.digits + "!@#$%^&*(-_=+)")
        cleaned = clean(form.replace("§", key))
        assert not any(key[at : at + 8] in cleaned for at in range(43)), cleaned


@pytest.mark.parametrize(
    ("form", "secret"),
    [
        ("https://mainnet.infura.io/v3/§", made_up(1, 32, "0123456789abcdef")),
        ("wss://eth.g.alchemy.com/v2/§", made_up(1, 32)),
        ("SMTP_PASS=§ make", "abcd efgh ijkl mnop"),
        ("my app password is §", "abcd efgh ijkl mnop"),
        ("password=§&user=bob", SECRET),
    ],
)
def test_the_whole_secret_and_no_more_is_masked(form, secret):
    assert clean(form.replace("§", secret)) == form.replace("§", MASK)


@pytest.mark.parametrize(
    "text",
    [
        "DB_PASSWORD=settings.DB_PASSWORD",
        'DB_PASSWORD=os.environ["PW"]',
        "the password must have been sent",
        f"https://git.example/a/b/commit/{made_up(1, 40, '0123456789abcdef')}",
    ],
)
def test_variables_prose_and_links_stay(text):
    assert clean(text) == text
