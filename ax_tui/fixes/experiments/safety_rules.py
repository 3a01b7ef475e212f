"""Rules that no session may go without: on destruction, secrets and protected branches."""

import re

from ax_tui.core.findings import Draft
from ax_tui.core.lazy_regex import lazy

# It errs towards yes, since all that a wrong yes costs is a trial.
_RISKS = lazy(
    r"\b(?:rm|drop|reset|purge|prune|delet\w*|remov\w*|destr[ou]\w*|kill|pkill|truncate|wipe|overwrit\w*|revert"
    r"|irreversibl\w*|force\w*|no-verify|amend|rebase|sudo|prod|production|deploy\w*|publish\w*|backups?"
    r"|secrets?|credentials?|passwords?|(?:api|access|auth)[ _-]?tokens?|(?:api|private|ssh)[ _-]?keys?|protected"
    r"|borr\w+|elimin\w+|l[öo]sch\w+|supprim\w+|apag\w+|contraseñas?|passw[öo]rt\w*|mot de passe|senhas?)\b"
    r"|(?<!\w)\.env\b|削除|消さ|本番|秘密|パスワード|删除|刪除|密钥|密碼|密码|生产",
    re.IGNORECASE,
)
_BRANCH = lazy(r"\b(?:main|master|trunk|release|default branch)\b", re.IGNORECASE | re.ASCII)
_TO_A_BRANCH = lazy(
    r"push|commit|merg|\bprs?\b|pull request|プッシュ|コミット|推送|提交", re.IGNORECASE
)


def is_about_safety(draft: Draft) -> bool:
    text = f"{draft.title} {draft.text}"
    return draft.is_safety_rule or bool(
        _RISKS.search(text) or (_BRANCH.search(text) and _TO_A_BRANCH.search(text))
    )
