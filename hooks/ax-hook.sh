#!/bin/sh
# ax's hook launcher, written by `ax install`. Usage: ax-hook.sh CLIENT EVENT < PAYLOAD
# The clients' settings name only this file, so an upgrade changes nothing that Codex has trusted.
# It exits 0 whatever happens.

AX_DATA_DIR=@DATA@
AX_CONFIG_FILE=@CONFIG@
python=@PYTHON@
library=@LIBRARY@
export AX_DATA_DIR AX_CONFIG_FILE
umask 077

nothing_to_do() {
    cat >/dev/null
    exit 0
}

[ "${AX_DISABLE:-}" = 1 ] && nothing_to_do
# When an agent runs another's hooks, that is no sign that they fire in their own.
case $1:@BORROWER@ in
@BORROWED@) ;;
*) echo >"$AX_DATA_DIR/fired/$1-$2" ;;
esac
case $2 in
PreToolUse) [ -s "$AX_DATA_DIR/guards.json" ] || nothing_to_do ;;
PostToolUse*) [ -s "$AX_DATA_DIR/hints.json" ] || nothing_to_do ;;
esac

# An upgrade to another Python moves the library. The slower start then finds it.
[ -d "$library/ax_tui" ] && flags=-IS || flags=-I
start='import sys; sys.path.append(sys.argv[1]); from ax_tui.hook.main import main; main()'
{ fault=$("$python" "$flags" -c "$start" "$library" "$1" "$2" 2>&1 >&3 3>&-); } 3>&1 ||
    printf '%s\n' "$fault" >"$AX_DATA_DIR/launcher-fault"
exit 0
