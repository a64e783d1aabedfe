#!/usr/bin/env bash
# Usage: tools/fuzz.sh [SECONDS [TARGET...]]
#
# Runs the targets of tests/fuzz under AddressSanitizer and UndefinedBehaviorSanitizer. With
# SECONDS, each runs that long and keeps what it learns in build/fuzz/corpus. Without, each makes a
# fixed number of runs from a fixed seed. An input that fails is saved in build/fuzz/findings.
set -euo pipefail
cd "$(dirname "$0")/.."
# shellcheck source=tools/setup.sh
. tools/setup.sh

folder=build/fuzz
seconds=${1:-}
shift || true

if [ ! -f $folder/build.ninja ]; then
    CC=clang quietly meson setup $folder -Dfuzz=true -Doptimization=1 -Dwerror=false \
        -Db_sanitize=address,undefined -Db_lundef=false \
        -Dc_args='-fsanitize=fuzzer-no-link -fno-sanitize-recover=all'
fi
quietly ninja -C $folder tests/fuzz/fuzz
mkdir -p $folder/findings

if [ $# = 0 ]; then
    set -- tests/fuzz/seeds/*
fi

status=0
for target in "${@##*/}"; do
    if [ -n "$seconds" ]; then
        corpus=$folder/corpus/$target
        extent=(-max_total_time="$seconds")
    else
        corpus=$folder/scratch
        extent=(-seed=1 -runs=20000)
        rm -rf "$corpus"
    fi
    mkdir -p "$corpus"
    log=$folder/$target.log
    if G_SLICE=always-malloc $folder/tests/fuzz/fuzz --target="$target" "${extent[@]}" \
        -max_len=2048 -timeout=10 -artifact_prefix="$folder/findings/$target-" \
        "$corpus" "tests/fuzz/seeds/$target" >"$log" 2>&1; then
        printf '%-12s %s\n' "$target" "$(grep '^Done' "$log")"
    else
        printf '%-12s FAILED\n' "$target"
        grep -v '^#[0-9]' "$log" | tail -n 60
        status=1
    fi
done
exit $status
