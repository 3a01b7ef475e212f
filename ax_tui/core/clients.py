"""The table of clients: one record for each agent that ax works with.

What cannot be said as data is in the client's folder, `clients/NAME/`, which `code` loads when it
is needed. The hook imports this module, so it imports nothing itself.
"""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable
    from typing import Any, Literal, NoReturn
    from typing import NamedTuple as _Record
else:

    class _Record:
        """Frozen, with its fields declared as a NamedTuple's are, which is slow to import."""

        def __init__(self, **given):
            kind = type(self)
            fields = kind.__annotations__.keys()
            if wrong := (given.keys() - fields) | (fields - given.keys() - vars(kind).keys()):
                raise TypeError(f"{kind.__name__} has unknown or missing fields: {sorted(wrong)}")
            vars(self).update(given)

        def __setattr__(self, name, value=None):
            raise AttributeError(f"{type(self).__name__} is frozen")

        __delattr__ = __setattr__


class Transcripts(_Record):
    """Where sessions are kept in the profile, and what the client adds to a person's words."""

    # One that begins with `~` is outside the profile.
    folders: tuple[str, ...]
    suffixes: tuple[str, ...] = (".jsonl", ".jsonl.zst")
    # If other files there have such a suffix, the patterns of a transcript's path in a folder.
    patterns: tuple[str, ...] = ()
    # The name that every transcript has, if each is in a folder that is named for its session.
    shared_name: str = ""
    # What names one more folder: a variable, and a JSON file in the profile with a key in it.
    folder_variable: str = ""
    folder_setting: tuple[str, str] | None = None
    # Whether one session may go on in another file, so that their rows must be merged by time.
    span_files: bool = False
    # Whether it keeps many sessions in one place, such as a database, which `stores.py` finds.
    has_stores: bool = False
    store_variable: str = ""
    # How a message from another agent begins, and what stands between attachments and a request.
    relay_openings: tuple[str, ...] = ()
    request_headings: tuple[str, ...] = ()


class Guidance(_Record):
    """`names` are the files that are its own in a folder, the usual one first."""

    names: tuple[str, ...]
    rules_folders: tuple[str, ...] = ()
    # Whether it reads only one of them in each folder, which leaves ax no choice of file.
    is_one_per_folder: bool = False
    # The setting that limits how much it loads.
    limit_setting: str = ""
    # The line that pulls in the file `{}`, if it has imports.
    import_line: str = ""
    # Its own notes, as patterns in the profile. `{}` is the main checkout's path, with dashes.
    memory_files: tuple[str, ...] = ()
    # The kinds of sub-agent that are given none.
    agents_without: tuple[str, ...] = ()


class Skills(_Record):
    """`patterns` hold in the profile, the `home_folders` and the `project_folders`.

    The usual folder comes first. A custom command is a skill in all but name.
    """

    patterns: tuple[str, ...]
    project_folders: tuple[str, ...]
    home_folders: tuple[str, ...] = ()
    # What the model is shown beside each skill's name.
    listed_with: Literal["description", "path"] = "description"
    need_description: bool = False
    # Whether a project's skills wait for the user's trust, and are found from its subfolders.
    need_trust: bool = False
    reach_subfolders: bool = True


class Hooks(_Record):
    """Where hooks are registered, and how their payloads name things."""

    user_file: str
    # As ax's command is this machine's, this is the file that is not committed, if there is one.
    project_file: str
    other_project_files: tuple[str, ...] = ()
    # The tools whose calls guards see: those that take a command line, a patch, or a path.
    shell_tools: tuple[str, ...] = ()
    patch_tools: tuple[str, ...] = ()
    file_tools: tuple[str, ...] = ()
    path_arguments: tuple[str, ...] = ()
    # Other names by which a matcher finds the calls of a kind, as pairs of kind and name.
    tool_aliases: tuple[tuple[str, str], ...] = ()
    project_variables: tuple[str, ...] = ()
    # The event for a call that failed. With none, a result does not say whether its call did.
    failure_event: str = ""
    # Whether other agents run its hooks too.
    are_borrowed: bool = False
    # Whether a sub-agent may start with a copy of its parent's history.
    sub_agents_inherit: bool = False
    # Whether what a hook said at the start is gone from a session that is resumed.
    forgets_at_resume: bool = False
    # Its events, as pairs of ax's name and its own. With none, it has them all under ax's names.
    event_names: tuple[tuple[str, str], ...] = ()
    # Whether its payloads or replies are not in the common form of `hook/dialect.py`.
    has_own_dialect: bool = False
    # In its file: whether an event lists groups of hooks or the hooks themselves, and their keys.
    is_grouped: bool = True
    command_key: str = "command"
    timeout_key: str = "timeout"
    timeout_units_per_second: int = 1
    allows_comments: bool = False
    # What the file must have beside `hooks`.
    required_settings: tuple[tuple[str, int], ...] = ()

    def name_of(self, event: str) -> str:
        """Its own name for one of ax's events."""
        return dict(self.event_names).get(event, event)

    @property
    def result_events(self) -> tuple[str, ...]:
        """Those that follow a tool call, at which hints are given."""
        return ("PostToolUse", self.failure_event) if self.failure_event else ("PostToolUse",)


class Program(_Record):
    """How to run the client as a model. Variables are given by how their names begin."""

    # Where it is found if it is not on the PATH.
    folders: tuple[str, ...]
    # Those that tie a process to the session that started it, and those that say who pays.
    session_variables: tuple[str, ...]
    account_variables: tuple[str, ...]
    # The whole names of those that say where its requests go.
    endpoint_variables: tuple[str, ...] = ()


class ClientRecord(_Record):
    """`name` is that of its command and its folder, and is what is stored. People read `title`."""

    name: str
    title: str
    # The profile is the folder with its settings and transcripts, which the variable moves.
    profile: str
    profile_variable: str
    resume_command: str
    transcripts: Transcripts
    guidance: Guidance
    skills: Skills
    hooks: Hooks | None = None
    program: Program | None = None
    # The profile's name in the folder that the variable names, if that is not the profile itself.
    profile_in_variable: str = ""
    # Whether its files count in any repository. The others' count where they are in use.
    is_assumed: bool = False
    # Where in a checkout it makes worktrees.
    worktree_folders: tuple[str, ...] = ()
    # What tells a command its session, and whether in a sub-agent that is the root's id.
    session_variable: str = ""
    session_is_root: bool = False
    # What tells a command that this client runs it, where it may be given no id that is recorded.
    marker_variable: str = ""
    # The keys under which a call to an MCP server names its session, or else the call itself.
    mcp_session_key: str = ""
    mcp_call_key: str = ""
    # What marks advice as being about its tools: words that mean nothing else, and common words
    # when they are set as code or followed by "tool".
    tool_words: tuple[str, ...] = ()
    common_tool_words: tuple[str, ...] = ()

    def variable_for(self, profile: str) -> str:
        """The value of its variable that puts the profile there."""
        return profile.removesuffix(f"/{self.profile_in_variable}")

    def code(
        self, part: Literal["reader", "stores", "loading", "setup", "hook", "dialect", "backend"]
    ) -> Any:
        """A module of its folder. `hook` goes with `hooks`, and `backend` with `program`."""
        return __import__(f"ax_tui.clients.{self.name}.{part}", fromlist=["_"])


_CLAUDE = ClientRecord(
    name="claude",
    title="Claude Code",
    profile="~/.claude",
    profile_variable="CLAUDE_CONFIG_DIR",
    resume_command="claude --resume",
    is_assumed=True,
    transcripts=Transcripts(
        folders=("projects",), relay_openings=("Another Claude session sent a message",)
    ),
    guidance=Guidance(
        names=("CLAUDE.md", ".claude/CLAUDE.md", "CLAUDE.local.md"),
        rules_folders=(".claude/rules",),
        import_line="@{}",
        memory_files=("projects/{}/memory/MEMORY.md", "projects/{}/memory/*.md"),
        agents_without=("Explore", "Plan"),
    ),
    skills=Skills(
        patterns=("skills/*/SKILL.md", "commands/*.md", "commands/*/*.md"),
        project_folders=(".claude",),
    ),
    hooks=Hooks(
        user_file="settings.json",
        project_file=".claude/settings.local.json",
        other_project_files=(".claude/settings.json",),
        shell_tools=("Bash", "PowerShell"),
        file_tools=("Edit", "MultiEdit", "Write", "NotebookEdit"),
        path_arguments=("file_path", "notebook_path"),
        project_variables=("CLAUDE_PROJECT_DIR",),
        failure_event="PostToolUseFailure",
        are_borrowed=True,
    ),
    program=Program(
        folders=("~/.local/bin", "~/.claude/local"),
        session_variables=(
            *("CLAUDECODE", "CLAUDE_CODE_SESSION", "CLAUDE_CODE_ENTRYPOINT"),
            *("CLAUDE_CODE_SSE_PORT", "CLAUDE_PROJECT_DIR", "CLAUDE_ENV_FILE"),
        ),
        account_variables=("ANTHROPIC_", "CLAUDE_CODE_USE_", "CLAUDE_CODE_OAUTH"),
        endpoint_variables=(
            "ANTHROPIC_BASE_URL",
            *(f"CLAUDE_CODE_USE_{cloud}" for cloud in ("BEDROCK", "VERTEX", "FOUNDRY")),
        ),
    ),
    worktree_folders=(".claude/worktrees",),
    session_variable="CLAUDE_CODE_SESSION_ID",
    session_is_root=True,
    mcp_call_key="claudecode/toolUseId",
    tool_words=(
        *("MultiEdit", "NotebookEdit", "WebFetch", "WebSearch", "TodoWrite", "ToolSearch"),
        *("AskUserQuestion", "ExitPlanMode", "dangerouslyDisableSandbox", "run_in_background"),
        *("subagent_type", "old_string"),
    ),
    common_tool_words=("Read", "Edit", "Write", "Grep", "Glob", "Task", "Agent", "Skill", "Bash"),
)

_CODEX = ClientRecord(
    name="codex",
    title="Codex",
    profile="~/.codex",
    profile_variable="CODEX_HOME",
    resume_command="codex resume",
    is_assumed=True,
    transcripts=Transcripts(
        folders=("sessions", "archived_sessions"),
        span_files=True,
        request_headings=("## My request for Codex:",),
    ),
    guidance=Guidance(
        names=("AGENTS.md", "AGENTS.override.md"),
        is_one_per_folder=True,
        limit_setting="project_doc_max_bytes",
        memory_files=("memories/memory_summary.md", "memories/MEMORY.md"),
    ),
    skills=Skills(
        patterns=("skills/*/SKILL.md", "skills/.system/*/SKILL.md", "prompts/*.md"),
        project_folders=(".agents", ".codex"),
        home_folders=(".agents",),
        listed_with="path",
        need_description=True,
    ),
    hooks=Hooks(
        user_file="hooks.json",
        project_file=".codex/hooks.json",
        shell_tools=("Bash",),
        patch_tools=("apply_patch",),
        tool_aliases=(("shell", "Bash"), ("edit", "Edit"), ("edit", "Write")),
        sub_agents_inherit=True,
    ),
    program=Program(
        folders=(
            "~/.local/bin",
            # The macOS apps have a `codex` of their own, which they do not put on the PATH.
            *(
                f"{folder}/{app}.app/Contents/Resources/{inside}"
                for folder in ("/Applications", "~/Applications")
                for app in ("Codex", "ChatGPT")
                for inside in ("", "codex-cli/bin")
            ),
        ),
        session_variables=("CODEX_THREAD_ID", "CODEX_SESSION_ID"),
        account_variables=("OPENAI_", "CODEX_API_KEY"),
    ),
    session_variable="CODEX_THREAD_ID",
    mcp_session_key="threadId",
    tool_words=(
        *("apply_patch", "exec_command", "write_stdin", "update_plan", "spawn_agent", "wait_agent"),
        *("yield_time_ms", "sandbox_permissions", "require_escalated"),
        "with_escalated_permissions",
    ),
)

_PI = ClientRecord(
    name="pi",
    title="Pi",
    profile="~/.pi/agent",
    profile_variable="PI_CODING_AGENT_DIR",
    resume_command="pi --session",
    transcripts=Transcripts(
        folders=("sessions",),
        folder_variable="PI_CODING_AGENT_SESSION_DIR",
        folder_setting=("settings.json", "sessionDir"),
    ),
    session_variable="PI_SESSION_ID",
    guidance=Guidance(names=("AGENTS.md", "AGENTS.override.md"), is_one_per_folder=True),
    skills=Skills(
        patterns=("skills/*/SKILL.md",),
        project_folders=(".agents", ".pi"),
        need_trust=True,
        home_folders=(".agents",),
        need_description=True,
    ),
)

_COPILOT = ClientRecord(
    name="copilot",
    title="Copilot CLI",
    profile="~/.copilot",
    profile_variable="COPILOT_HOME",
    resume_command="copilot --resume",
    transcripts=Transcripts(
        folders=("session-state",),
        patterns=("*/events.jsonl", "*.jsonl"),
        shared_name="events.jsonl",
    ),
    guidance=Guidance(names=("AGENTS.md", ".github/copilot-instructions.md"), import_line="@./{}"),
    skills=Skills(
        patterns=("skills/*/SKILL.md",),
        project_folders=(".agents", ".github", ".claude"),
        home_folders=(".agents",),
    ),
    hooks=Hooks(
        user_file="hooks/ax.json",
        project_file=".github/hooks/ax.json",
        shell_tools=("bash", "powershell"),
        patch_tools=("apply_patch",),
        file_tools=("edit", "create"),
        path_arguments=("path",),
        project_variables=("COPILOT_PROJECT_DIR",),
        failure_event="PostToolUseFailure",
        forgets_at_resume=True,
        event_names=(
            ("SessionStart", "sessionStart"),
            ("SubagentStart", "subagentStart"),
            ("PreToolUse", "preToolUse"),
            ("PostToolUse", "postToolUse"),
            ("PostToolUseFailure", "postToolUseFailure"),
            ("Stop", "agentStop"),
            ("SubagentStop", "subagentStop"),
            ("SessionEnd", "sessionEnd"),
        ),
        has_own_dialect=True,
        is_grouped=False,
        command_key="bash",
        timeout_key="timeoutSec",
        required_settings=(("version", 1),),
    ),
    session_variable="COPILOT_AGENT_SESSION_ID",
    marker_variable="COPILOT_CLI",
    tool_words=("read_bash", "write_bash", "stop_bash", "initial_wait", "report_intent", "old_str"),
)

_OPENCODE = ClientRecord(
    name="opencode",
    title="OpenCode",
    profile="~/.local/share/opencode",
    profile_variable="XDG_DATA_HOME",
    profile_in_variable="opencode",
    resume_command="opencode --session",
    transcripts=Transcripts(folders=(), has_stores=True, store_variable="OPENCODE_DB"),
    session_variable="OPENCODE_SESSION_ID",
    marker_variable="OPENCODE",
    guidance=Guidance(names=("AGENTS.md",), is_one_per_folder=True),
    skills=Skills(
        patterns=("skills/*/SKILL.md",),
        project_folders=(".agents", ".opencode", ".claude"),
        home_folders=(".agents", ".claude"),
    ),
)

_GEMINI = ClientRecord(
    name="gemini",
    title="Gemini CLI",
    profile="~/.gemini",
    profile_variable="GEMINI_CLI_HOME",
    profile_in_variable=".gemini",
    resume_command="gemini --resume",
    marker_variable="GEMINI_CLI",
    transcripts=Transcripts(
        folders=("tmp", "~/.cache/.gemini/tmp"),
        suffixes=(".jsonl", ".json"),
        patterns=("*/chats/*", "*/chats/*/*"),
        span_files=True,
    ),
    guidance=Guidance(names=("GEMINI.md",), import_line="@./{}"),
    skills=Skills(
        patterns=("skills/*/SKILL.md",),
        project_folders=(".agents", ".gemini"),
        reach_subfolders=False,
        home_folders=(".agents",),
        need_description=True,
    ),
    hooks=Hooks(
        user_file="settings.json",
        project_file=".gemini/settings.json",
        shell_tools=("run_shell_command",),
        file_tools=("replace", "write_file"),
        path_arguments=("file_path",),
        project_variables=("GEMINI_PROJECT_DIR",),
        event_names=(
            # What its own SessionStart adds is put before the first prompt, and a resume drops both.
            ("SessionStart", "BeforeAgent"),
            ("PreToolUse", "BeforeTool"),
            ("PostToolUse", "AfterTool"),
            ("SessionEnd", "SessionEnd"),
        ),
        has_own_dialect=True,
        timeout_units_per_second=1000,
        allows_comments=True,
    ),
    tool_words=(
        *("run_shell_command", "read_many_files", "grep_search", "search_file_content"),
        *("google_web_search", "write_todos", "activate_skill", "invoke_agent"),
    ),
)

# For help texts and prompts.
EXAMPLES = {
    "client": "codex",
    "model": "claude:haiku",
    "session": "codex:2026-06-14T19-22-10",
    "guidance_file": "CLAUDE.md",
}


class _Table(dict[str, ClientRecord]):
    def __missing__(self, name: str) -> NoReturn:
        from ax_tui.core.errors import AxError

        raise AxError(f"{name!r} is not a client that ax knows. Use {' or '.join(self)}.")


CLIENTS = _Table(
    {record.name: record for record in (_CLAUDE, _CODEX, _PI, _COPILOT, _OPENCODE, _GEMINI)}
)
# The parts that not every client has, by the names of those that do.
HOOKS = {name: record.hooks for name, record in CLIENTS.items() if record.hooks}
PROGRAMS = {name: record.program for name, record in CLIENTS.items() if record.program}
# Those that move a client's transcripts out of its profile.
TRANSCRIPT_VARIABLES = [
    name
    for record in CLIENTS.values()
    for name in (record.transcripts.folder_variable, record.transcripts.store_variable)
    if name
]


def of_every_client(pick: Callable[[ClientRecord], Iterable[str]]) -> tuple[str, ...]:
    """The words that `pick` takes from the records, each once."""
    return tuple(dict.fromkeys(word for record in CLIENTS.values() for word in pick(record)))


def titles(conjunction: str, clients: Iterable[str] = CLIENTS) -> str:
    """Some clients or all, as a sentence names them."""
    *others, last = (CLIENTS[client].title for client in clients)
    return f"{', '.join(others)} {conjunction} {last}" if others else last
