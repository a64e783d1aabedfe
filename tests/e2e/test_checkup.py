"""The doctor's checks on servers, hooks, rejected files and clashes."""

import json

import pytest
from harness import STARTER, hooks, skill

SIX = ["claude", "codex", "gemini", "opencode", "qwen", "copilot-cli"]
SCRIPT = "#!/bin/sh\n"


def servers(**entries):
    return {"mcpServers": entries}


def agent(*lines):
    return "\n".join(["---", "name: a", "description: d", *lines, "---", "Help.\n"])


def test_what_outfit_installs_for_every_tool_has_no_problem(machine, ws):
    ids = [platform["id"] for platform in ws.json("platforms", "list")["data"]["platforms"]]
    ws.run("install", STARTER, "--platforms", *ids)
    assert [p for p in machine.doctor()["problems"] if p["kind"] == "config"] == []


def test_servers_that_cannot_start(machine, ws):
    machine.clis("node")
    config = servers(
        fine={"command": "node", "args": ["s.js", "${SET}", "${UNSET:-x}"]},
        program={"command": "uvx"},
        script={"command": "node", "args": ["gone.js"]},
        plain={"command": "./s.js"},
        variable={"type": "http", "url": "http://h/${SET}", "headers": {"A": "Bearer ${TOKEN}"}},
    )
    ws.write({".claude/": "", ".mcp.json": config, "s.js": ""})
    found = machine.problems(env={"SET": "secret-value"})
    assert [line.removeprefix(".mcp.json (claude): the MCP server ") for line in found] == [
        "program runs uvx, which is not on PATH",
        "script needs gone.js, which does not exist",
        "plain runs ./s.js, which is not executable",
        "variable needs the variable TOKEN, which is not set",
    ]


def test_servers_in_each_tools_own_form_and_in_the_users_config(lab, machine, ws):
    machine.clis("db")
    local = {"type": "local", "command": ["db"], "environment": {"K": "{env:OPEN_KEY}"}}
    off = {"type": "local", "command": ["gone"], "enabled": False}
    ws.write({".codex/config.toml": '[mcp_servers.a]\ncommand = "db"\nenv_vars = ["KEY"]\n'})
    ws.write({"opencode.json": {"mcp": {"a": local, "off": off}}, ".gemini/": ""})
    mine = servers(a={"command": "gone"}, b={"command": "./in-another-project"})
    lab.home.write({".gemini/settings.json": mine})
    assert machine.problems() == [
        ".codex/config.toml (codex): the MCP server a needs the variable KEY, which is not set",
        "~/.gemini/settings.json (gemini): the MCP server a runs gone, which is not on PATH",
        "opencode.json (opencode): the MCP server a needs the variable OPEN_KEY, which is not set",
    ]


@pytest.mark.parametrize(
    ("command", "fault"),
    [
        ('"$CLAUDE_PROJECT_DIR"/gone.sh --fast', "gone.sh, which does not exist"),
        ("A=1 python3 hooks/gone.py; echo done", "hooks/gone.py, which does not exist"),
        ("python3 -u ~/gone.py", "~/gone.py, which does not exist"),
        ("prettier --write .", "prettier, which is not on PATH"),
        ('"${CLAUDE_PROJECT_DIR}/there.sh"|cat', None),
        ("python3 there.sh not-a-script.py", None),
        ("python3 -m some.module", None),
        ("python3 -c 'print(1/2)'", None),
        ("[ -f gone.sh ] && ./gone.sh", None),
        ("cd sub && ./run.sh", None),
        ("$(git rev-parse --show-toplevel)/x.sh", None),
        ("$TOOLS/x.sh", None),
        ("echo it's", None),
    ],
)
def test_hook_commands(machine, ws, command, fault):
    machine.clis("python3")
    ws.write({".claude/settings.json": hooks(command), "there.sh": SCRIPT})
    assert [line.endswith(fault) for line in machine.problems()] == ([True] if fault else [])


def test_a_packages_script_is_looked_for_in_its_own_folder(lab, machine, ws):
    files = {"hooks/hooks.json": hooks("${CLAUDE_PLUGIN_ROOT}/run.sh"), "run.sh": SCRIPT}
    ws.write({f".openpackage/{name}": text for name, text in files.items()})
    ws.run("install", lab.package("a", files), lab.package("b", files), "--platforms", *SIX)
    assert machine.problems() == []

    ws.write({".openpackage/plugins/b/run.sh": None})
    found = machine.problems()
    assert found and all("needs .openpackage/plugins/b/run.sh" in line for line in found)
    ws.run("install")
    assert machine.problems() == []

    ws.write({".openpackage/plugins/a/.outfit/run": None})
    assert "needs .openpackage/plugins/a/.outfit/run" in machine.problems()[0]


def test_an_active_plugins_hooks_are_checked(machine):
    files = {"hooks/hooks.json": hooks("${CLAUDE_PLUGIN_ROOT}/gone.sh")}
    machine.plugin("on@m", files)
    machine.plugin("off@m", files, enabled=False)
    machine.plugin("whole@m", files | {"gone.sh": SCRIPT})
    [problem] = machine.problems()
    assert problem.startswith("plugin on@m") and "gone.sh, which does not exist" in problem


FLAT = {"hooks": {"Stop": [{"type": "command", "command": "true"}]}}
SKILL = ".agents/skills/s/SKILL.md"


@pytest.mark.parametrize(
    ("path", "text", "tools", "message"),
    [
        (".mcp.json", '// mine\n{"mcpServers": {}}', "claude", "not strict JSON"),
        (".mcp.json", servers(a={"url": "http://h"}), "claude", "has no type"),
        (".mcp.json", servers(a={}), "claude,copilot-cli", "neither a command nor a url"),
        (".claude/settings.json", '{"hooks": ', "claude", ""),
        (".claude/settings.json", FLAT, "claude", "straight under its event"),
        (".claude/agents/a.md", "---\ndescription: d\n---\nHelp.\n", "claude", "has no name"),
        (".claude/skills/s/skill.md", skill("s"), "claude,copilot-cli,opencode", "this name"),
        (".codex/config.toml", "[mcp_servers\n", "codex", ""),
        (".codex/hooks.json", {"version": 1, "hooks": {}}, "codex", "whole file void"),
        (".gemini/settings.json", hooks("true", "Stop"), "gemini", "no event Stop"),
        (".gemini/agents/a.md", agent("color: blue"), "gemini", "`color` is a key of another"),
        (".gemini/agents/a.md", agent("tools: Read, Grep"), "gemini", "cannot be a string"),
        (".gemini/commands/c.toml", 'description = "d"\n', "gemini", "has no text"),
        (".opencode/agents/a.md", agent("tools: [Read]"), "opencode", "cannot be a list"),
        (".opencode/agents/a.md", agent("color: blue"), "opencode", 'the color "blue"'),
        ("opencode.json", {"mcp": {"a": {"url": "http://h"}}}, "opencode", "has no type"),
        (SKILL, "\ufeff" + skill("s"), "codex", "byte order mark"),
        (SKILL, "---\ndescription: d\n---\nDo.\n", "gemini,opencode,qwen", "has no name"),
        (SKILL, skill("s", description="Use: now"), "copilot-cli", "not valid YAML"),
        (SKILL, skill("s", description="d" * 1025), "copilot-cli", "description is too long"),
        (SKILL, skill("s" * 65), "codex,copilot-cli", "name is too long"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_what_a_tool_would_reject(machine, ws, path, text, tools, message):
    ws.write({".openpackage/openpackage.yml": f"platforms: {json.dumps(SIX)}\n", path: text})
    [problem] = machine.doctor()["problems"]
    assert problem["subject"].partition(":")[0] == path and problem["advice"]
    assert message in problem["message"]
    assert problem["tools"] == tools.split(",")


def test_a_linked_skill_file(machine, ws):
    ws.write({".codex/": "", "real.md": skill("s"), ".agents/skills/s/": ""})
    (ws / SKILL).symlink_to(ws / "real.md")
    assert machine.problems() == [f"{SKILL} (codex): is a symbolic link"]


def test_links_start_no_walk_outside_the_project(lab, machine, ws):
    outside = lab.folder("outside", {"a.md": "No header.\n"})
    ws.write({".claude/commands/": ""})
    (ws / ".claude/agents").symlink_to(outside)
    (ws / ".claude/commands/loop").symlink_to(".")
    assert machine.problems() == []


def test_a_tool_on_path_that_the_workspace_does_not_use(machine, ws):
    machine.clis("claude", "droid", "amp")
    ws.write({"CLAUDE.md": "Mine.\n", ".openpackage/platforms.jsonc": {"amp": {"enabled": False}}})
    assert machine.problems() == ["droid (factory): is on PATH, but this workspace does not use it"]
    ws.run("setup", "-y", "--platforms", "factory")
    assert machine.problems() == []


def test_the_same_name_under_a_plugins_prefix_is_no_clash(lab, machine, ws):
    machine.plugin("kit@m", {"skills/lint/SKILL.md": skill("lint", description="Lints C.")})
    other = lab.package("other", {"skills/lint/SKILL.md": skill("lint", description="Lints Go.")})
    ws.run("install", other, "--platforms", "claude")
    assert machine.problems() == []


def test_a_package_that_is_also_a_plugin(lab, machine, ws):
    files = {"skills/lint/SKILL.md": skill("lint"), "skills/test/SKILL.md": skill("test")}
    machine.plugin("kit@m", files)
    ws.run("install", lab.package("renamed", files), "--platforms", "claude", "codex")
    [problem] = machine.doctor()["problems"]
    assert problem["kind"] == "clash" and "the package renamed" in problem["message"]
    ws.run(*problem["advice"].partition("outfit ")[2].split())
    assert machine.problems() == []


def test_one_command_name_for_two_things(machine, ws):
    machine.plugin("kit@a", {"commands/ship.md": "Ship.\n"})
    machine.plugin("kit@b")
    ws.write({".claude/commands/kit/ship.md": "Mine.\n"})
    first, second = machine.problems()
    assert "/kit:ship is also the name of .claude/commands/kit/ship.md" in first
    assert second == "plugin kit@b (claude): kit@a also names its commands /kit:*"
