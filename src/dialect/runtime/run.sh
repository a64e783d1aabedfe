#!/bin/sh
# Written by outfit. Starts a package's hook or MCP server, wherever the project now lies.
#
#   run [-g] [-t TOOL -e EVENT [-m MATCHER]] [-C FOLDER] [-v NAME=VALUE]... -x COMMAND
#   run [-g] [-C FOLDER] [-v NAME=VALUE]... -- PROGRAM [ARGUMENT]...
#
# -g says that the package is installed for the user, not in the project. With -t, the hook gets
# its input and gives its answer as in Claude Code, and adapt.awk translates for TOOL.
# @env{NAME} and @env{NAME:-DEFAULT} are expanded everywhere but in COMMAND.

# Leaves $1, expanded, in $outfit_word. Only names are evaluated, never values.
expand() {
    outfit_rest=$1
    outfit_word=
    while :; do
        case $outfit_rest in *'@env{'*'}'*) ;; *) break ;; esac
        outfit_word=$outfit_word${outfit_rest%%@env\{*}
        outfit_rest=${outfit_rest#*@env\{}
        outfit_inner=${outfit_rest%%\}*}
        outfit_rest=${outfit_rest#*\}}
        outfit_value=
        case ${outfit_inner%%:-*} in
        '' | [0-9]* | *[!A-Za-z0-9_]*) ;;
        *) eval "outfit_value=\${${outfit_inner%%:-*}-}" ;;
        esac
        case $outfit_inner in *:-*) outfit_value=${outfit_value:-${outfit_inner#*:-}} ;; esac
        outfit_word=$outfit_word$outfit_value
    done
    outfit_word=$outfit_word$outfit_rest
}

adapt() {
    LC_ALL=C awk -v step="$1" -v event="$outfit_event" -v matcher="$outfit_matcher" \
        -v status="${2-}" -f "$outfit_here/adapt.awk" "$outfit_here/$outfit_tool.txt" -
}

# Runs the hook once for each call that the input holds (a patch is one call per file), and passes
# on the first answer that objects, or else the last.
run_adapted() {
    outfit_calls=$(adapt input) || exit 2
    outfit_errors=$(mktemp) || exit 2
    trap 'rm -f "$outfit_errors"' EXIT
    [ -n "$outfit_calls" ] || outfit_answer=$(adapt output 0 </dev/null)
    outfit_verdict=0
    set -f
    IFS='
'
    for outfit_call in $outfit_calls; do
        outfit_output=$(printf '%s\n' "$outfit_call" |
            "$outfit_shell" -c "$outfit_command" 2>"$outfit_errors")
        outfit_status=$?
        [ "$outfit_status" = 2 ] && outfit_output=$(cat "$outfit_errors")
        [ "$outfit_status" = 2 ] || cat "$outfit_errors" >&2
        outfit_answer=$(printf '%s\n' "$outfit_output" | adapt output "$outfit_status")
        outfit_verdict=$?
        [ "$outfit_verdict" = 0 ] || break
    done
    case $outfit_verdict in
    0) [ -z "$outfit_answer" ] || printf '%s\n' "$outfit_answer" ;;
    3) printf '%s\n' "$outfit_answer" ;; # It objects, in the tool's own words.
    1) exit 1 ;;
    *) printf '%s\n' "$outfit_answer" >&2 && exit 2 ;;
    esac
}

outfit_here=$(CDPATH='' cd -- "${0%/*}" && pwd) || exit 2
OUTFIT_PLUGIN=${outfit_here%/*}
case $outfit_here in
*/.openpackage/plugins/.outfit) OUTFIT_PLUGIN=${OUTFIT_PLUGIN%/*} ;; # The workspace's own content.
*)
    CLAUDE_PLUGIN_DATA=${XDG_DATA_HOME:-$HOME/.local/share}/outfit/${OUTFIT_PLUGIN##*/.openpackage/}
    [ -d "$CLAUDE_PLUGIN_DATA" ] || mkdir -p "$CLAUDE_PLUGIN_DATA" 2>/dev/null
    export CLAUDE_PLUGIN_DATA
    ;;
esac
if [ "${1-}" = -g ]; then
    shift
    CLAUDE_PROJECT_DIR=${CLAUDE_PROJECT_DIR:-$PWD}
    cd "$CLAUDE_PROJECT_DIR" 2>/dev/null || CLAUDE_PROJECT_DIR=$PWD
else
    CLAUDE_PROJECT_DIR=${outfit_here%/.openpackage/plugins/*}
    cd "$CLAUDE_PROJECT_DIR" || exit 2
fi
export OUTFIT_PLUGIN CLAUDE_PROJECT_DIR CLAUDE_PLUGIN_ROOT="$OUTFIT_PLUGIN" PLUGIN_ROOT="$OUTFIT_PLUGIN"

outfit_tool='' outfit_event='' outfit_matcher='' outfit_command=''
while [ $# -gt 1 ] && [ "$1" != -- ]; do
    case $1 in
    -t) outfit_tool=$2 ;;
    -e) outfit_event=$2 ;;
    -m) outfit_matcher=$2 ;;
    -x) outfit_command=$2 ;;
    -C) expand "$2" && CDPATH='' cd -- "$outfit_word" || exit 2 ;;
    -v) expand "$2" && export "${outfit_word?}" ;;
    esac
    shift 2
done

if [ "${1-}" = -- ]; then
    shift
    for outfit_argument; do
        expand "$outfit_argument"
        shift
        set -- "$@" "$outfit_word"
    done
    exec "$@"
fi

outfit_shell=$(command -v bash) || outfit_shell='sh'
[ -n "$outfit_tool" ] || exec "$outfit_shell" -c "$outfit_command"
run_adapted
