from hypothesis import example, given, settings
from hypothesis import strategies as st

from ax_tui.core.checks.matcher import Watch
from ax_tui.core.events import Event
from ax_tui.fixes.proposals.check_runner import ScopedCheck, step_of
from ax_tui.history.session.timeline import Timeline
from tests.support.transcripts import Claude, day

COMMIT = {"command": {"starts": ["git", "commit"]}}
EDIT = {"tool": ["edit"]}
PREDICATES = [
    COMMIT,
    EDIT,
    {"command": {"starts": ["git"], "has": ["-n"]}},
    {"command": {"starts": ["*"], "has": ["--all"]}, "error": "refused"},
    {"any": [{"command": {"starts": ["lint"]}}, {"name": "Ed*"}]},
    {"branch": ["ma*"]},
    {"not": COMMIT},
    {"tool": ["prompt"], "prompt": ["lint"]},
]
LINES = [
    "git commit",
    "git commit -n",
    "g'it' com\\\nmit \"-\"n",
    'sh -c \'git $"\'"commit"',
    "sh -c \"git \\$'commit' --all=1\"",
    'sh -c "git com\\\\\\\n\nmit"',
    "echo git commit -n",
    "lint",
    "lint --all && git commit",
]
predicates = st.sampled_from(PREDICATES)
orders = st.fixed_dictionaries(
    {"without": st.fixed_dictionaries({"step": predicates, "since": predicates})}
)
steps = st.tuples(
    st.sampled_from([("shell", "Bash"), ("shell", "Bash"), ("edit", "Edit"), ("", "")]),
    st.sampled_from(LINES),
    st.sampled_from(["main", "topic"]),
    st.sampled_from(["", "it was refused"]),
)


@settings(max_examples=300)
@given(predicates, predicates | orders, st.lists(steps, max_size=12))
@example(COMMIT, PREDICATES[2], [(("shell", "Bash"), line, "main", "") for line in LINES])
def test_skipping_steps_finds_what_a_look_at_every_step_finds(when, mistake, made):
    events = [
        Event(n, "s", n, "call" if tool else "prompt", text, tool, name, branch=branch, outcome="ok", output=output)
        for n, ((tool, name), text, branch, output) in enumerate(made)
    ]  # fmt: skip
    check, timeline = {"version": 1, "when": when, "mistake": mistake}, Timeline("s", events, "/p")
    watch = Watch(check)
    seen = [(each.key, *watch.see(step_of(timeline, each))) for each in events]
    mistakes = [(key, "mistake") for key, _, is_mistake in seen if is_mistake]
    right = [(key, "right") for key, applies, is_mistake in seen if applies and not is_mistake]

    found = ScopedCheck(check, "", ()).matches_in(timeline)

    assert [(each.event, each.result) for each in found] == mistakes + right[-1:]


def test_a_new_check_finds_a_quoted_call_that_was_read_before_it(world, repo):
    Claude(repo, day(-1)).prompt("Test it").run('py"test" -q', "3 passed")
    world.ingest()
    sig = world.proposed(repo, sessions=2)
    assert world.json("improve", "show", sig)["backtest"]["opportunities"] == 3
