#!/usr/bin/env bash
# Installs the pinned clients into build/ and runs tests/conformance with them. Arguments go to pytest.
set -euo pipefail
cd "$(dirname "$0")/.."

# shellcheck source=tools/setup.sh
. tools/setup.sh

clients=$PWD/build/clients
pins=tests/conformance/package.json

need_namespaces() {
    unshare -n true 2>/dev/null || unshare -rn true 2>/dev/null ||
        die "the clients run in a network namespace, which unshare cannot create here."
}

has_clients() {
    # shellcheck disable=SC2016 # The template literal is JavaScript's.
    node -e '
        const [pins, folder] = process.argv.slice(1);
        for (const [name, version] of Object.entries(require(pins).dependencies))
            if (require(`${folder}/node_modules/${name}/package.json`).version !== version)
                process.exit(1);
    ' "$PWD/$pins" "$clients" 2>/dev/null
}

need_clients() {
    has_clients && return
    has npm || die "installing the clients takes npm"
    mkdir -p "$clients"
    cp "$pins" "$clients"
    npm install --prefix "$clients" --no-audit --no-fund --loglevel=error
}

need_namespaces
need_node
need_clients
PATH=$clients/node_modules/.bin:$PATH exec "$PYTHON" -m pytest -q tests/conformance "$@"
