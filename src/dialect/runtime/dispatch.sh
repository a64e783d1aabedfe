#!/bin/sh
# Written by outfit. The tool runs one program for each event, and this one runs the hooks that
# packages list beside it, in outfit-NAME.EVENT. The first refusal is the answer; contexts add up.

hook() {
    answer=$(printf '%s\n' "$input" | sh -c "$1")
    [ $? = 2 ] && answer='{"cancel":true,"errorMessage":"A hook could not be started."}'
    case $answer in
    '{"cancel":true'*) printf '%s\n' "$answer" && exit 0 ;;
    '{"contextModification":"'*)
        answer=${answer#*:\"}
        context=$context${context:+\\n\\n}${answer%\"*}
        ;;
    esac
}

input=$(cat)
context=
for list in "${0%/*}"/outfit-*."${0##*/}"; do
    # shellcheck source=/dev/null
    [ -f "$list" ] && . "$list"
done
printf '{"cancel":false,"contextModification":"%s"}\n' "$context"
