"""What a remote package would run is shown first, and needs a yes."""

import pytest
from harness import hooks

SETTINGS = ".claude/settings.json"


@pytest.fixture
def remote(lab, ws):
    ws.write({"CLAUDE.md": ""})
    package = lab.package(
        "kit", {"rules/r.md": "Be brief.\n", "hooks/hooks.json": hooks("date", "SessionStart")}
    )
    package.commit()
    return package


def test_without_a_yes_nothing_is_installed(ws, remote):
    output = ws.refuses("install", remote.url)
    assert "wants to run" in output and "  date" in output
    assert "-y" in output and "--no-exec" in output


def test_no_exec_is_recorded_until_it_is_taken_back(ws, remote):
    ws.run("install", remote.url, "--no-exec")
    ws.run("install", "-y")
    assert ws.has(".claude/rules/r.md") and not ws.has(SETTINGS)
    ws.refuses("install", remote.url, "--exec")
    ws.run("install", remote.url, "--exec", "-y")
    assert "date" in ws.read(SETTINGS)


def test_only_a_changed_command_asks_again(ws, remote):
    ws.run("install", remote.url, "-y")
    remote.commit({"rules/r.md": "Be briefer.\n"})
    assert "date" not in ws.run("update").stderr
    remote.commit({"hooks/hooks.json": hooks("uptime", "SessionStart")})
    assert "uptime" in ws.refuses("update")
    ws.run("update", "-y")
    assert "uptime" in ws.read(SETTINGS)


def test_a_teammate_sees_approved_commands_once(ws, remote):
    ws.run("install", remote.url, "-y")
    ws.commit({".gitignore": ".claude/\n"})
    clone = ws.clone("teammate")
    assert "  date" in clone.run("install").stderr
    assert "date" in clone.read(SETTINGS)
    assert "date" not in clone.run("install", "--force").stderr


def test_a_local_folder_needs_no_consent(ws, remote):
    ws.run("install", remote)
    assert "date" in ws.read(SETTINGS)


def test_a_remote_dependency_of_a_local_folder_does(ws, lab, remote):
    top = lab.package("top", {}, manifest=f"dependencies:\n  - name: kit\n    url: {remote.url}\n")
    assert "wants to run" in ws.refuses("install", top)
    ws.run("install", top, "--no-exec")
    assert not ws.has(SETTINGS)


def test_taking_one_command_away_asks_nothing_and_bringing_it_back_does(ws, remote):
    remote.commit({"mcp.json": {"mcpServers": {"db": {"command": "db-server"}}}})
    ws.run("install", remote.url, "-y")
    manifest = ws.read(".openpackage/openpackage.yml")
    ws.run("uninstall", "mcp/db")
    ws.run("install", "--frozen")
    assert "date" in ws.read(SETTINGS) and not ws.has(".mcp.json")
    ws.write({".openpackage/openpackage.yml": manifest})
    assert "db-server" in ws.refuses("uninstall", "rules/r")
