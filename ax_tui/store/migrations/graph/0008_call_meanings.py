"""What a call's name and arguments mean. Stored calls get it from those, as their transcripts may be gone."""

from ax_tui.store.database import Database


def up(migrator: object, db: Database) -> None:
    db.run_script("""
        ALTER TABLE event ADD COLUMN asks TEXT NOT NULL DEFAULT '';
        ALTER TABLE event ADD COLUMN is_escalated INTEGER NOT NULL DEFAULT 0;
        ALTER TABLE event ADD COLUMN in_background INTEGER NOT NULL DEFAULT 0;
        UPDATE event SET asks = iif(name = 'ExitPlanMode', 'plan', 'question')
        WHERE name IN ('AskUserQuestion', 'request_user_input', 'ExitPlanMode');
        UPDATE event SET (is_escalated, in_background) = (
            SELECT total(key IN ('dangerouslyDisableSandbox', 'with_escalated_permissions')
                         OR key = 'sandbox_permissions' AND value = 'require_escalated') > 0,
                   total(key = 'run_in_background') > 0
            FROM json_each(event.arguments) WHERE value NOT IN (0, '', '[]', '{}'))
        WHERE (arguments GLOB '*escalated*' OR arguments GLOB '*dangerouslyDisableSandbox*'
               OR arguments GLOB '*run_in_background*') AND json_valid(arguments)
    """)
