#!/usr/bin/env bash
# fuzz.sh BUILD SECONDS [LIBFUZZER_FLAG]...: runs each target, and keeps its corpus under BUILD.
set -euo pipefail
build=$1 seconds=$2
shift 2

for target in "$build"/bin/fuzz_*; do
    corpus=$build/corpus/$(basename "$target")
    mkdir -p "$corpus"
    seeds=tests/fuzz/seeds/${target##*/fuzz_}
    [[ -d $seeds ]] || seeds=tests/golden
    cp "$seeds"/* "$corpus"
    echo "Fuzzing $(basename "$target") for $seconds s"
    if ! "$target" "$corpus" -max_total_time="$seconds" -max_len=8192 -timeout=20 \
        -artifact_prefix="$build/" "$@" >"$build/fuzz.log" 2>&1; then
        tail -n 60 "$build/fuzz.log"
        exit 1
    fi
    tail -n 1 "$build/fuzz.log"
done
