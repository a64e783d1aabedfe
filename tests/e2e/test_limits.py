"""Each limit is refused by name, in bounded memory. Below them, size alone stops nothing."""

import json
import os

import pytest
from harness import OUTFIT, skill

MIB = 1 << 20
MANIFEST = ".openpackage/openpackage.yml"
SERVER = {"mcp.jsonc": {"mcpServers": {"db": {"command": "db"}}}}
ALIASES = "a0: &a0 [x]\n" + "".join(f"a{i + 1}: &a{i + 1} [*a{i}, *a{i}]\n" for i in range(60))
MANY_VALUES = "[" + "1," * 1_000_000 + "1]"
SKILLS = {f"skills/s{i}/SKILL.md": skill(f"s{i}") for i in range(9)}

# A number stands for a sparse file of that size. Each case: package, workspace, limit.
PAST_A_LIMIT = {
    "header": (
        {"rules/a.md": f"---\nd: {'a' * MIB}\n---\nA"},
        {},
        "frontmatter size limit of 1 MiB",
    ),
    "package's config": ({"mcp.jsonc": 250 * MIB}, {}, "config size limit of 64 MiB"),
    "user's config": (SERVER, {".mcp.json": 250 * MIB}, "config size limit of 64 MiB"),
    "manifest": (SERVER, {MANIFEST: 65 * MIB}, "config size limit of 64 MiB"),
    "JSON depth": (SERVER, {".mcp.json": "[" * MIB}, "nesting limit of 128"),
    "TOML depth": (SERVER, {".codex/config.toml": "a." * MIB}, "nesting limit of 128"),
    "YAML depth": (SERVER, {MANIFEST: "[" * MIB}, "nesting limit of 128"),
    "folder depth": ({"skills/s0/" + "a/" * 130 + "a": "A", **SKILLS}, {}, "nesting limit of 128"),
    "aliases": (SERVER, {MANIFEST: ALIASES}, "YAML alias expansion limit of 64 MiB"),
    "tags": (SERVER, {MANIFEST: "%TAG ! a\n" * 1001}, "YAML %TAG directive limit of 1000"),
    "JSON values": (SERVER, {".mcp.json": MANY_VALUES}, "values in a config limit of 1000000"),
    "TOML values": (SERVER, {".codex/config.toml": f"a={MANY_VALUES}"}, "values in a config"),
    "YAML values": (SERVER, {MANIFEST: MANY_VALUES}, "values in a config"),
    "file": ({**SKILLS, "skills/s0/big": 257 * MIB}, {}, "file size limit of 256 MiB"),
    "package": (
        {**SKILLS, **{f"skills/s{i}/big": 250 * MIB for i in range(9)}},
        {},
        "package size limit of 2 GiB",
    ),
}


def fill(folder, files):
    for name, content in files.items():
        folder.write({name: "" if isinstance(content, int) else content})
        if isinstance(content, int):
            os.truncate(folder / name, content)
    return folder


@pytest.mark.parametrize("case", PAST_A_LIMIT)
def test_a_limit_is_refused_by_name(lab, ws, case):
    package, workspace, limit = PAST_A_LIMIT[case]
    kit = fill(lab.package("kit", {}), package)
    fill(ws, workspace)
    before = sorted(ws.path.rglob("*"))
    # A sanitizer reserves more memory than any such bound.
    bound = "" if b"__sanitizer" in OUTFIT.read_bytes() else f"ulimit -d {256 * 1024};"
    command = [OUTFIT, "install", kit, "--platforms", "claude,codex", "--json"]
    result = lab.spawn(["sh", "-c", bound + 'exec "$@"', "sh", *command], ws)
    error = json.loads(result.stdout)["error"]
    assert error["code"] == "LIMIT" and limit in error["message"]
    assert sorted(ws.path.rglob("*")) == before


def test_too_many_files_are_refused_though_links_make_them(lab, ws):
    kit = lab.package("kit", {"skills/s/SKILL.md": skill("s"), "skills/s/0/a": "A"})
    for level in range(1, 19):
        (kit / f"skills/s/{level}").mkdir()
        for name in "ab":
            (kit / f"skills/s/{level}/{name}").symlink_to(f"../{level - 1}")
    output = ws.refuses("install", kit, "--platforms", "claude")
    assert "files in a package limit of 200000" in output


def test_ten_thousand_servers_come_and_go(lab, ws):
    def servers(prefix):
        return {"mcpServers": {f"{prefix}{i}": {"command": "db"} for i in range(10_000)}}

    before = ws.write({".mcp.json": servers("mine")}).users_files()
    ws.run("install", lab.package("kit", {"mcp.jsonc": servers("db")}), "--platforms", "claude")
    assert len(ws.read_json(".mcp.json")["mcpServers"]) == 20_000
    ws.run("uninstall", "kit")
    assert ws.users_files() == before


@pytest.mark.parametrize("piece", [" !`", "token="])
def test_a_line_of_ten_megabytes_is_installed_and_audited(lab, ws, piece):
    line = piece * (10 * MIB // len(piece))
    kit = lab.package("kit", {"rules/a.md": f"---\nglobs: '*.c'\n---\n{line}\n"})
    ws.run("install", kit, "--platforms", "codex")
    assert (ws / ".agents/skills/a/SKILL.md").stat().st_size > len(line)
    ws.run("audit", kit)
