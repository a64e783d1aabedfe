# shellcheck shell=bash
# What ./dev needs on this machine. Debian and Ubuntu get it installed; elsewhere it is named.

BUILD_PACKAGES=(
    ca-certificates curl gcc git libc6-dev meson ninja-build pkg-config python3
    libarchive-dev libglib2.0-dev libjansson-dev libxxhash-dev libyaml-dev nettle-dev
    # What libarchive's static library refers to.
    libacl1-dev libbz2-dev liblz4-dev liblzma-dev libxml2-dev libzstd-dev zlib1g-dev
)
LINT_PACKAGES=(clang-format clang-tidy libclang-rt-dev mypy shellcheck)
TEST_PACKAGES=(
    clang fish groff-base libclang-rt-dev procps time util-linux xz-utils zsh
    python3-jsonschema python3-pytest python3-pytest-xdist python3-yaml
)
RUFF_VERSION=0.16.9
NODE_MAJOR=22
VERDACCIO_VERSION=6.8.0

TOOLS=$PWD/build/tools
PATH=$TOOLS/node/bin:$TOOLS/ruff/bin:$PATH
# The system's Python is the one that sees the system's packages.
PYTHON=$(if command -v dpkg-query >/dev/null; then echo /usr/bin/python3; else echo python3; fi)
export PYTHON

has() {
    command -v "$1" >/dev/null
}

cores() {
    getconf _NPROCESSORS_ONLN
}

die() {
    printf 'dev: %s\n' "$*" >&2
    exit 1
}

quietly() {
    local output
    output=$("$@" 2>&1) || {
        printf '%s\n' "$output" >&2
        return 1
    }
}

as_root() {
    if [ "$(id -u)" = 0 ]; then "$@"; else sudo "$@"; fi
}

apt_install() {
    local package missing=()
    for package in "$@"; do
        [ "$(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null)" = installed ] ||
            missing+=("$package")
    done
    [ ${#missing[@]} -gt 0 ] || return 0
    [ "$(id -u)" = 0 ] || has sudo || die "ask an administrator to install: ${missing[*]}"
    echo "Installing ${missing[*]}"
    quietly as_root apt-get update
    quietly as_root env DEBIAN_FRONTEND=noninteractive \
        apt-get install -y --no-install-recommends "${missing[@]}"
}

# name_missing THING... takes programs, lib:PKG_CONFIG_NAME and py:MODULE.
name_missing() {
    local thing missing=()
    for thing in "$@"; do
        case $thing in
        lib:*) pkg-config --exists "${thing#lib:}" 2>/dev/null ;;
        py:*) "$PYTHON" -c "import ${thing#py:}" 2>/dev/null ;;
        *) has "$thing" ;;
        esac || missing+=("$thing")
    done
    [ ${#missing[@]} = 0 ] ||
        die "install these first (lib: a C library, py: a Python module): ${missing[*]}"
}

need_build_tools() {
    if has apt-get; then apt_install "${BUILD_PACKAGES[@]}"; fi
    name_missing cc curl git meson ninja pkg-config python3 \
        lib:glib-2.0 lib:yaml-0.1 lib:jansson lib:nettle lib:libarchive lib:libxxhash
}

from_conda_forge() {
    echo "Installing $2 from conda-forge"
    quietly micromamba create -y -p "$TOOLS/$1" -c conda-forge "$2"
}

# Debian 12 has no ruff. The version is pinned because the formatter's output changes.
need_ruff() {
    [ "$(ruff --version 2>/dev/null)" != "ruff $RUFF_VERSION" ] || return 0
    if has micromamba; then
        from_conda_forge ruff "ruff=$RUFF_VERSION"
    else
        if has apt-get; then apt_install python3-venv; fi
        "$PYTHON" -m venv "$TOOLS/ruff"
        quietly "$TOOLS/ruff/bin/pip" install "ruff==$RUFF_VERSION"
    fi
    hash -r
}

node_from_its_makers() {
    local address=https://nodejs.org/dist/latest-v$NODE_MAJOR.x arch listing
    arch=$(uname -m | sed 's/x86_64/x64/; s/aarch64/arm64/')
    echo "Installing Node.js $NODE_MAJOR from nodejs.org"
    mkdir -p "$TOOLS/node"
    listing=$(curl -fsSL "$address/SHASUMS256.txt" | grep "linux-$arch.tar.xz$") ||
        die "install Node.js $NODE_MAJOR or later, or micromamba"
    curl -fsSL -o "$TOOLS/${listing##* }" "$address/${listing##* }"
    (cd "$TOOLS" && sha256sum --check --quiet <<<"$listing")
    tar -xf "$TOOLS/${listing##* }" -C "$TOOLS/node" --strip-components=1
}

# The clients, the peers and the npm registry of the tests run on Node.js.
need_node() {
    local major
    major=$(node -p 'parseInt(process.versions.node)' 2>/dev/null || echo 0)
    [ "$major" -lt $NODE_MAJOR ] || return 0
    if has micromamba; then
        from_conda_forge node "nodejs=$NODE_MAJOR"
    elif [ "$(uname)" = Linux ]; then
        node_from_its_makers
    else
        die "install Node.js $NODE_MAJOR or later"
    fi
    hash -r
}

# A real npm registry, which the tests start on loopback.
need_verdaccio() {
    local folder=$TOOLS/verdaccio
    ! grep -qs "\"version\": \"$VERDACCIO_VERSION\"" "$folder/node_modules/verdaccio/package.json" ||
        return 0
    echo "Installing Verdaccio $VERDACCIO_VERSION from npm"
    quietly npm install --prefix "$folder" --ignore-scripts --no-audit --no-fund \
        "verdaccio@$VERDACCIO_VERSION"
}

need_linters() {
    need_build_tools
    if has apt-get; then apt_install "${LINT_PACKAGES[@]}"; fi
    name_missing clang-format clang-tidy shellcheck py:mypy
    need_ruff
}

need_test_tools() {
    need_build_tools
    if has apt-get; then apt_install "${TEST_PACKAGES[@]}"; fi
    name_missing clang py:jsonschema py:pytest py:xdist py:yaml
    need_node
    need_verdaccio
}
