#!/usr/bin/env bash
# Every linter, on every file of its language. Needs a build folder with compile_commands.json.
set -euo pipefail
build=$1
own_path=$PATH
PATH=/usr/bin:$PATH # the distribution's versions: others format and warn differently

files() {
    find include src tests examples bench scripts python spark -type f -name "$1" | sort
}

echo "Includes"
python3 scripts/check_includes.py
echo "clang-format"
{ files '*.[ch]' && files '*.[ch]pp'; } | xargs clang-format --dry-run --Werror
echo "shellcheck"
shellcheck --external-sources run .ci/run scripts/*.sh completion/*.bash tests/spark/*.sh
echo "flake8"
files '*.py' | xargs flake8 --max-line-length 100
echo "mypy"
mypy --strict --cache-dir "$build/mypy" --no-error-summary scripts/*.py bench/*.py python/flowprof spark
echo "ESLint"
files '*.js' | PATH=$own_path xargs node_modules/.bin/eslint --max-warnings 0
echo "tsc"
PATH=$own_path node_modules/.bin/tsc
echo "clang-tidy"
files '*.c' | xargs -P "$(nproc)" -n 4 clang-tidy -p "$build" --quiet 2>&1 |
    { grep -v '^[0-9]* warnings\? generated\.$' || true; }
echo "Lint passed."
