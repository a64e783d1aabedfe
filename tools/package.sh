#!/usr/bin/env bash
# Makes the release tarball, the .deb and the npm package in build/dist, from build/release.
set -euo pipefail
umask 022

dist=$PWD/build/dist
work=$PWD/build/packaging
version=$(build/outfit --version | cut -d ' ' -f 2)
summary="Package manager for the configuration of AI coding tools"
SOURCE_DATE_EPOCH=$(git log -1 --format=%ct)
export SOURCE_DATE_EPOCH

# The Debian packages whose static libraries went into the program.
linked_packages() {
    ninja -C build/release -t commands src/cli/outfit | tail -n 1 | grep -o '/usr/[^ ]*\.a' |
        xargs realpath | xargs dpkg-query --search | cut -d : -f 1 | sort -u
}

notices() {
    cat <<END
outfit is under the MIT licence; see LICENSE. The program is linked statically with the libraries
below. GLib, Nettle and libacl are under the LGPL: to use another version of one, install it and run
"./dev build" in outfit's source, which is released beside this package as
outfit-$version-source.tar.gz. Each library's own source is the Debian source package named here.
END
    for package in $(linked_packages); do
        # shellcheck disable=SC2016 # These are dpkg-query's fields.
        dpkg-query -W -f '\n\n==== ${source:Package} ${source:Version}\n\n' "$package"
        cat "/usr/share/doc/$package/copyright"
    done
    for licence in LGPL-2.1 LGPL-3 GPL-2 GPL-3 Apache-2.0; do
        printf '\n\n==== %s\n\n' "$licence"
        cat "/usr/share/common-licenses/$licence"
    done
}

pack() {
    tar --sort=name --owner=0 --group=0 --numeric-owner --mtime="@$SOURCE_DATE_EPOCH" -C "$1" \
        -cf - "$2" | gzip -9n >"$3"
}

# The program with its manuals and notices, laid out as under /usr.
stage() {
    meson install -C build/release --no-rebuild --quiet --strip --destdir "$work/all"
    local prefix
    prefix=$(dirname "$(dirname "$(find "$work/all" -path '*/bin/outfit')")")
    mkdir -p "$work/usr" "$prefix/share/doc/outfit"
    cp -r "$prefix/bin" "$prefix/share" "$work/usr"
    cp -r LICENSE README.md docs "$work/usr/share/doc/outfit"
    notices >"$work/usr/share/doc/outfit/NOTICES"

    local others
    others=$(readelf -d "$work/usr/bin/outfit" | grep NEEDED | grep -Ev 'lib[cm]\.so|ld-linux') ||
        return 0
    echo "package: the program needs more than libc: $others" >&2
    return 1
}

make_tarballs() {
    local name
    name=outfit-$version-linux-$(uname -m)
    cp -r "$work/usr" "$work/$name"
    pack "$work" "$name" "$dist/$name.tar.gz"
    git archive --prefix "outfit-$version/" -o "$dist/outfit-$version-source.tar.gz" HEAD
}

make_deb() {
    local root=$work/deb libc
    libc=$(readelf -V "$work/usr/bin/outfit" | grep -o 'GLIBC_[0-9.]*' | sort -V | tail -n 1)
    mkdir -p "$root/DEBIAN"
    cp -r "$work/usr" "$root"
    gzip -9n "$root"/usr/share/man/man1/*
    mv "$root/usr/share/zsh/site-functions" "$root/usr/share/zsh/vendor-completions"
    cat LICENSE "$root/usr/share/doc/outfit/NOTICES" >"$root/usr/share/doc/outfit/copyright"
    cat >"$root/DEBIAN/control" <<END
Package: outfit
Version: $version
Architecture: $(dpkg --print-architecture)
Maintainer: The outfit authors
Installed-Size: $(du -sk "$root/usr" | cut -f 1)
Depends: libc6 (>= ${libc#GLIBC_})
Recommends: git, curl, ca-certificates
Section: devel
Priority: optional
Description: $summary
 outfit installs rules, commands, agents, skills, MCP servers and hooks into
 every AI coding tool of a workspace, converted for each.
END
    dpkg-deb --root-owner-group --build "$root" "$dist" >/dev/null
}

# "bin" is the program itself, so no script runs on install and none starts Node.js.
make_npm_package() {
    local root=$work/npm/package
    mkdir -p "$root/bin"
    cp "$work/usr/bin/outfit" "$root/bin"
    cp "$work"/usr/share/doc/outfit/{LICENSE,NOTICES,README.md} "$root"
    cat >"$root/package.json" <<END
{
  "name": "outfit-cli",
  "version": "$version",
  "description": "$summary",
  "license": "MIT",
  "bin": { "outfit": "bin/outfit" },
  "os": ["linux"],
  "cpu": ["$(uname -m | sed 's/x86_64/x64/; s/aarch64/arm64/')"],
  "libc": ["glibc"]
}
END
    pack "$work/npm" package "$dist/outfit-cli-$version.tgz"
}

command -v dpkg-query >/dev/null || {
    echo "package: releases are made on Debian or Ubuntu, whose packages hold the notices" >&2
    exit 1
}
rm -rf "$dist" "$work"
mkdir -p "$dist" "$work"
stage
make_tarballs
make_deb
make_npm_package
(cd "$dist" && sha256sum -- * >../packaging/SHA256SUMS && mv ../packaging/SHA256SUMS .)
ls "$dist"
