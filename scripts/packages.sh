# shellcheck shell=bash disable=SC2034
# The packages that ./run needs, by their names in Debian and Ubuntu, and how it gets them.

BUILD_PACKAGES=(
    gcc libc6-dev cmake ninja-build pkg-config libzstd-dev libxxhash-dev zlib1g-dev
    libgstreamer1.0-dev gstreamer1.0-tools gstreamer1.0-plugins-base gstreamer1.0-plugins-good
    gstreamer1.0-plugins-bad gstreamer1.0-plugins-ugly gstreamer1.0-libav libmicrohttpd-dev
    libncurses-dev libsqlite3-dev
)
DEMO_PACKAGES=(graphviz)
TEST_PACKAGES=(
    libcmocka-dev libyajl-dev g++ binutils zstd libgstreamer-plugins-base1.0-dev
    python3 python3-pip python3-setuptools python3-wheel python3-yaml python3-gi gir1.2-gstreamer-1.0
    gir1.2-gst-rtsp-server-1.0 tmux
)
FUZZ_PACKAGES=(clang libclang-rt-dev)
HEAVY_PACKAGES=(
    gcc-aarch64-linux-gnu libc6-dev-arm64-cross qemu-user protobuf-compiler golang-go graphviz
    nodejs python3-protobuf prometheus chromium
    abigail-tools dpkg-dev file git man-db zsh bash-completion
    llvm-14 clang-14 libclang-rt-14-dev llvm-19 clang-19 libclang-rt-19-dev
)
LINT_PACKAGES=(clang clang-format clang-tidy shellcheck flake8 mypy liblttng-ust-dev)
BENCH_PACKAGES=(python3 g++ liblttng-ust-dev lttng-tools protobuf-compiler python3-protobuf)

fail() {
    echo "run: $*" >&2
    exit 2
}

as_root() {
    if [[ $EUID -eq 0 ]]; then
        "$@"
    else
        sudo "$@"
    fi
}

is_installed() {
    [[ $(dpkg-query --show --showformat='${db:Status-Status}\n' "$1" 2>/dev/null) == installed* ]]
}

# A virtual name, such as that of a cross compiler on its own architecture, has no status of its own.
is_provided() {
    dpkg-query --show --showformat='${db:Status-Status} ${Provides},\n' |
        grep -E "^installed .*\b$1[ ,:]" >/dev/null
}

# Some packages enable a system daemon, which the tests and the benchmark do not use.
disable_service() {
    if command -v systemctl >/dev/null; then
        as_root systemctl stop "$1.service" 2>/dev/null || true
    fi
    as_root rm -f "/etc/systemd/system/multi-user.target.wants/$1.service"
    if command -v update-rc.d >/dev/null; then
        as_root update-rc.d "$1" disable 2>/dev/null || true
    fi
}

install_packages() {
    if ! command -v apt-get >/dev/null || ! command -v dpkg-query >/dev/null; then
        echo "This is not Debian or Ubuntu, so nothing is installed for you." >&2
        echo "You need your distribution's equivalents of: $*" >&2
        return
    fi
    local package missing=()
    for package; do
        is_installed "$package" || is_provided "$package" || missing+=("$package")
    done
    [[ ${#missing[@]} -gt 0 ]] || return 0
    [[ $EUID -eq 0 ]] || command -v sudo >/dev/null ||
        fail "as root, run: apt-get install ${missing[*]}"
    echo "Installing: ${missing[*]}"
    as_root apt-get update -qq || echo "The package lists could not be refreshed; trying them as they are." >&2
    as_root env DEBIAN_FRONTEND=noninteractive \
        apt-get install -y -qq --no-install-recommends "${missing[@]}" >/dev/null ||
        fail "could not install: ${missing[*]}"
    if [[ " ${missing[*]} " == *" lttng-tools "* ]]; then
        disable_service lttng-sessiond
    fi
    if [[ " ${missing[*]} " == *" prometheus "* ]]; then
        disable_service prometheus
    fi
}

# The browser's driver and the linters of JavaScript, as package-lock.json has them.
install_node_packages() {
    command -v npm >/dev/null || install_packages npm
    [[ node_modules/.package-lock.json -nt package-lock.json ]] ||
        npm ci --ignore-scripts --no-audit --no-fund --loglevel error >/dev/null ||
        fail "could not install what package.json lists"
}
