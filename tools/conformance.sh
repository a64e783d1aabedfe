#!/usr/bin/env bash
# Installs the pinned clients into build/ and runs tests/conformance with them. Arguments go to pytest.
set -euo pipefail
cd "$(dirname "$0")/.."

NODE_MAJOR=22
clients=$PWD/build/clients
pins=tests/conformance/package.json

die() {
    printf 'conformance: %s\n' "$1" >&2
    exit 1
}

has_node() {
    command -v node >/dev/null && command -v npm >/dev/null &&
        (($(node -p 'parseInt(process.versions.node)') >= NODE_MAJOR))
}

need_node() {
    has_node && return
    PATH=$PWD/build/node/bin:$PATH
    has_node && return
    command -v micromamba >/dev/null ||
        die "the clients need Node $NODE_MAJOR or later with npm. Install that, or micromamba to get it."
    micromamba create --yes --quiet --prefix "$PWD/build/node" --override-channels \
        --channel conda-forge "nodejs=$NODE_MAJOR"
    hash -r
}

need_namespaces() {
    unshare -n true 2>/dev/null || unshare -rn true 2>/dev/null ||
        die "the clients run in a network namespace, which unshare cannot create here."
}

has_clients() {
    node -e '
        const [pins, folder] = process.argv.slice(1);
        for (const [name, version] of Object.entries(require(pins).dependencies))
            if (require(`${folder}/node_modules/${name}/package.json`).version !== version)
                process.exit(1);
    ' "$PWD/$pins" "$clients" 2>/dev/null
}

need_clients() {
    has_clients && return
    mkdir -p "$clients"
    cp "$pins" "$clients"
    npm install --prefix "$clients" --no-audit --no-fund --loglevel=error
}

need_namespaces
need_node
need_clients
PATH=$clients/node_modules/.bin:$PATH exec "${PYTHON:-/usr/bin/python3}" -m pytest -q tests/conformance "$@"
