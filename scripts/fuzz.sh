#!/usr/bin/env bash
# fuzz.sh BUILD SECONDS [LIBFUZZER_FLAG]...: runs each target, a core to each, and keeps its corpus
# under BUILD.
set -euo pipefail

# fuzz_one TARGET BUILD SECONDS [LIBFUZZER_FLAG]...
fuzz_one() {
    local name=${1##*/fuzz_} build=$2 seconds=$3
    local corpus=$build/corpus/$name seeds=tests/fuzz/seeds/$name log=$build/$name.log
    [[ -d $seeds ]] || seeds=tests/golden
    mkdir -p "$corpus" && cp "$seeds"/* "$corpus" || return 1
    if ! "$1" "$corpus" -max_total_time="$seconds" -max_len=8192 -timeout=20 \
        -artifact_prefix="$build/" "${@:4}" >"$log" 2>&1; then
        tail -n 60 "$log"
        return 1
    fi
    echo "$name: $(tail -n 1 "$log")"
}

export -f fuzz_one
echo "Fuzzing each target for $2 s"
printf '%s\n' "$1"/bin/fuzz_* | xargs -P "$(nproc)" -I {} bash -c 'fuzz_one "$@"' - {} "$@"
