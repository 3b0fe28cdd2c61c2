#!/usr/bin/env bash
# Runs the README's two commands in a bare Debian 12, on the last commit. Needs root, takes long,
# and is no part of CI.
#
# Usage: scripts/bare_debian.sh [COMMAND]...    runs that there instead, in the checkout
# The system comes from the archive that this machine's apt uses, or from $MIRROR.
set -euo pipefail
cd "$(dirname "$0")/.."
# shellcheck source=scripts/packages.sh
source scripts/packages.sh
SUITE=bookworm

fail() {
    echo "bare_debian.sh: $*" >&2
    exit 2
}

configured_mirror() {
    # shellcheck disable=SC2016 # apt fills this in
    apt-get indextargets --format '$(REPO_URI)' 'Label: Debian' 'Identifier: Packages' | sed -n 1p
}

# The way to the archive: apt's proxy if it has one, and the names of hosts.
share_network() {
    apt-config dump | { grep -i '^Acquire::https\?::Proxy' || true; } >"$root/etc/apt/apt.conf.d/proxy"
    cp /etc/hosts /etc/resolv.conf "$root/etc/"
}

# The mounts are in a namespace of their own, so they end with the command.
inside() {
    # shellcheck disable=SC2016 # the inner shells expand these
    unshare --mount --propagation private sh -ec '
        mount -t proc proc "$0/proc"
        mount --rbind /dev "$0/dev"
        mount --rbind /sys "$0/sys"
        exec chroot "$0" "$@"' "$root" \
        env -i -C /flowprof HOME=/root LANG=C.UTF-8 PATH=/usr/sbin:/usr/bin:/sbin:/bin \
        ${http_proxy:+"http_proxy=$http_proxy"} "$@"
}

[[ $EUID -eq 0 ]] || fail "run this as root"
install_packages debootstrap
mirror=${MIRROR:-$(configured_mirror)}
[[ -n $mirror ]] || fail "apt knows no Debian archive; run apt-get update, or set MIRROR"

root=$(mktemp -d -t flowprof-debian.XXXXXX)
trap 'rm -rf --one-file-system "$root"' EXIT
chmod 755 "$root"
echo "Making a bare Debian in $root"
debootstrap --variant=minbase "$SUITE" "$root" "$mirror" | tail -n 1
share_network
mkdir "$root/flowprof"
git archive HEAD | tar -x -C "$root/flowprof"

if [[ $# -gt 0 ]]; then
    inside "$@"
else
    inside ./run demo
    inside ./run test
    echo "The README's commands work in a bare Debian 12."
fi
