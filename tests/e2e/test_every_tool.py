"""The example package, installed and uninstalled for each built-in tool in each of its scopes."""

import re

import pytest
from harness import REPOSITORY, STARTER

TOOLS = sorted(path.stem for path in (REPOSITORY / "data/platforms").glob("*.jsonc"))
PROJECT_ONLY = {"aiassistant", "aider", "eve", "firebase", "jules", "promptscript", "replit"}
USER_ONLY = {"copilot-cowork"}
CASES = [(tool, []) for tool in TOOLS if tool not in USER_ONLY] + [
    (tool, ["-g"]) for tool in TOOLS if tool not in PROJECT_ONLY
]
LOCAL_SERVER = {"mcp.jsonc": {"mcpServers": {"db": {"command": "db"}}}}
ALWAYS_CARRIED = ("instructions", "rules", "commands", "skills")


def only_mcp(routes):
    """Such a tool can take nothing of the example, whose server needs a variable."""
    return {route["kind"] for route in routes} == {"mcp"}


def test_there_are_87():
    assert len(TOOLS) == 87


@pytest.mark.parametrize(("tool", "scope"), CASES, ids=[tool + "".join(g) for tool, g in CASES])
def test_install_and_uninstall(lab, ws, tool, scope):
    root, other = (lab.home, ws) if scope else (ws, lab.home)
    root.write({"notes.txt": "Mine.\n"})
    before = root.users_files()
    shown = ws.json("platforms", "show", tool, *scope)["data"]
    routes, also_read = shown["routes"], {} if scope else shown["definition"].get("reads", {})
    package = lab.package("starter", LOCAL_SERVER) if only_mcp(routes) else STARTER

    ws.run("install", package, "--platforms", tool, *scope)
    written = root.users_files()
    assert written != before and other.users_files() == {}
    for route in routes:
        places = [re.sub(r"\*.*", "", route["to"]), *also_read.get(route["kind"], [])]
        if route["kind"] in ALWAYS_CARRIED:
            assert any(name.startswith(tuple(places)) for name in written), route

    platforms = ws.json("status", "--check", *scope)["data"]["platforms"]
    assert {platform["id"] for platform in platforms if platform["detected"]} <= {tool}
    installed = root.snapshot()
    ws.run("install", *scope)
    assert root.snapshot() == installed

    ws.run("uninstall", "starter", *scope)
    assert root.users_files() == before


@pytest.mark.parametrize("tool", sorted(PROJECT_ONLY | USER_ONLY))
def test_a_scope_that_a_tool_lacks_has_no_routes(ws, tool):
    scope = ["-g"] if tool in PROJECT_ONLY else []
    assert ws.json("platforms", "show", tool, *scope)["data"]["routes"] == []
