"""Faults that users met in other installers, where no topic's own tests hold the smallest case."""

import os
import tempfile

import pytest
from harness import skill

SKILL = "skills/s/SKILL.md"
INSTALLED = ".claude/skills/s/SKILL.md"


def test_workflows_beside_cursor_are_no_copilot(lab, ws):
    ws.write({".github/workflows/ci.yml": "on: push\n", ".cursor/": None})
    platforms = ws.json("status")["data"]["platforms"]
    assert [platform["id"] for platform in platforms if platform["detected"]] == ["cursor"]


def test_a_temporary_folder_on_another_file_system(lab, ws):
    if not os.access("/dev/shm", os.W_OK) or os.stat("/dev/shm").st_dev == os.stat(ws).st_dev:
        pytest.skip("needs a second file system")
    source = lab.remote("kit", {SKILL: skill("s")})
    with tempfile.TemporaryDirectory(dir="/dev/shm") as other:
        env = {"TMPDIR": other, "XDG_CACHE_HOME": f"{other}/cache"}
        ws.run("install", source.url, "--platforms", "claude", env=env)
    assert ws.read(INSTALLED) == skill("s")


def test_the_execute_bit_survives_cache_install_and_restore(lab, ws):
    source = lab.remote("kit", {SKILL: skill("s"), "skills/s/go": "#!/bin/sh\n"})
    script = ".claude/skills/s/go"
    ws.run("install", source.url, "--platforms", "claude")
    assert os.access(ws / script, os.X_OK)
    ws.write({script: None}).run("install", "--offline")
    assert os.access(ws / script, os.X_OK)
    ws.run("uninstall", "kit")
    ws.run("undo")
    assert os.access(ws / script, os.X_OK)


def test_two_installs_give_one_lock(lab):
    source = lab.remote("kit", {SKILL: skill("s")})
    first, second = lab.workspace("a/project"), lab.workspace("b/project")
    for ws in (first, second):
        ws.run("install", source.url, "--platforms", "claude")
    assert first.read(".openpackage/outfit.lock") == second.read(".openpackage/outfit.lock")


def test_an_update_goes_by_commit_and_to_the_chosen_tool(lab, ws):
    source = lab.remote("kit", {SKILL: skill("s")})
    ws.write({".claude/": None, ".kiro/": None}).run("install", source.url, "--platforms", "claude")
    source.commit({SKILL: skill("s", "Same version.\n")})
    ws.run("update")
    assert "Same version." in ws.read(INSTALLED)
    assert not ws.has(".kiro/skills")


def test_an_update_that_fails_for_one_package_changes_none(lab, ws):
    good = lab.remote("good", {SKILL: skill("s")})
    bad = lab.remote("bad", {"rules/r.md": "Rule.\n"})
    ws.run("install", good.url, bad.url, "--platforms", "claude")
    good.commit({SKILL: skill("s", "Newer.\n")})
    needs = f"dependencies:\n  - name: gone\n    url: {lab.root.as_uri()}/gone\n"
    bad.commit({"openpackage.yml": bad.read("openpackage.yml") + needs})
    assert "gone" in ws.refuses("update")


def test_a_project_run_leaves_the_users_settings_alone(lab, ws):
    lab.home.write({".claude/settings.json": {"theme": "dark"}, ".claude.json": {"mcpServers": {}}})
    before = lab.home.snapshot()
    package = lab.package("kit", {"mcp.jsonc": {"mcpServers": {"db": {"command": "db"}}}})
    ws.run("install", package, "--platforms", "claude")
    assert ws.has(".mcp.json") and lab.home.snapshot() == before
