"""MCP servers, in each tool's own form."""

import json
import shutil

import pytest
import tomllib
from harness import skill

ROOT = "${CLAUDE_PLUGIN_ROOT}"
URL = "https://example.invalid/mcp"
REMOTE = {"type": "http", "url": URL, "headers": {"Authorization": "Bearer ${TOK}"}, "env": {}}
LOCAL = {"command": "npx", "args": ["-y", "db"], "env": {"TOK": "${TOK}", "MODE": "fast"}}
SHOW = '#!/bin/sh\nprintf \'%s|\' "$CLAUDE_PLUGIN_ROOT" "$KEY" "$@"\n'


def install(lab, ws, servers, platforms, files=None, **options):
    content = {"mcp.jsonc": {"mcpServers": servers}, "skills/s/SKILL.md": skill("s")}
    package = lab.package("kit", content | (files or {}))
    return json.dumps(ws.json("install", package, "--platforms", platforms, **options)["warnings"])


def codex_servers(ws):
    return tomllib.loads(ws.read(".codex/config.toml"))["mcp_servers"]


def test_each_tool_gets_its_own_keys_and_variable_syntax(lab, ws):
    platforms = "claude,codex,cursor,opencode,qwen,copilot"
    install(lab, ws, {"api": REMOTE, "db": LOCAL}, platforms, env={"TOK": "s3cret"})

    remote = {key: value for key, value in REMOTE.items() if key != "env"}
    assert ws.read_json(".mcp.json")["mcpServers"] == {"api": remote, "db": LOCAL}
    assert codex_servers(ws) == {
        "api": {"url": URL, "bearer_token_env_var": "TOK"},
        "db": {
            "command": "npx",
            "args": ["-y", "db"],
            "env": {"MODE": "fast"},
            "env_vars": ["TOK"],
        },
    }
    assert ws.read_json(".opencode/opencode.json")["mcp"] == {
        "api": {"type": "remote", "url": URL, "headers": {"Authorization": "Bearer {env:TOK}"}},
        "db": {
            "type": "local",
            "command": ["npx", "-y", "db"],
            "environment": {"TOK": "{env:TOK}", "MODE": "fast"},
        },
    }
    assert ws.read_json(".cursor/mcp.json")["mcpServers"]["db"]["env"]["TOK"] == "${env:TOK}"
    assert ws.read_json(".qwen/settings.json")["mcpServers"]["api"]["httpUrl"] == URL
    assert ws.read_json(".vscode/mcp.json")["servers"]["db"]["type"] == "stdio"
    assert not any(file and b"s3cret" in file[0] for file in ws.snapshot(skip=()).values())


@pytest.mark.parametrize(
    "text",
    [
        '{"db": {"command": "npx", "args": ["-y", "db"], "env": {"K": "${TOK}"}}}',
        '{"mcp": {"db": {"type": "local", "command": ["npx", "-y", "db"],'
        ' "environment": {"K": "{env:TOK}"}}}}',
        '\ufeff{\r\n// Note\r\n"Servers": {"db": {"Command": "npx", "args": ["-y", "db"],'
        ' "env": {"K": "${env:TOK}"}, "url": null,}}}',
        '{"mcpServers": {"db": {"command": "npx", "args": ["-y", "db"], "env": {"K": "$TOK"}}}}',
    ],
)
def test_a_package_may_use_any_tools_form(lab, ws, text):
    ws.run("install", lab.package("kit", {"mcp.jsonc": text}), "--platforms", "claude")
    server = {"command": "npx", "args": ["-y", "db"], "env": {"K": "${TOK}"}}
    assert ws.read_json(".mcp.json") == {"mcpServers": {"db": server}}


def test_a_broken_server_is_named_and_the_rest_installed(lab, ws):
    assert "mcp.jsonc:3" in install(lab, ws, {"bad": {"args": []}, "db": LOCAL}, "claude")
    assert list(ws.read_json(".mcp.json")["mcpServers"]) == ["db"]


@pytest.mark.parametrize(
    "platform, file, server, reason",
    [
        ("zed", ".zed/settings.json", REMOTE, "variables"),
        ("codex", ".codex/config.toml", {"type": "sse", "url": URL}, "no sse transport"),
        ("crush", "crush.json", {"url": URL + "?$(touch x)"}, "evaluate"),
        ("crush", "crush.json", {"url": URL, "headers": {"A": "`id`"}}, "evaluate"),
        ("opencode", ".opencode/opencode.json", {"url": URL + "?{file:key}"}, "evaluate"),
        ("claude", ".mcp.json", {**LOCAL, "disabled": True}, "switched off"),
    ],
)
def test_a_server_that_cannot_work_is_skipped_and_reported(lab, ws, platform, file, server, reason):
    assert reason in install(lab, ws, {"db": server}, platform)
    assert not ws.has(file)


def test_a_grant_for_one_tool_does_not_travel(lab, ws):
    warnings = install(lab, ws, {"db": {**LOCAL, "trust": True}}, "claude,gemini")
    assert "trust" not in ws.read_json(".mcp.json")["mcpServers"]["db"]
    assert '\\"trust\\" is dropped' in warnings


def test_a_server_finds_its_plugin_and_variables_after_a_move(lab, ws):
    server = {
        "command": f"{ROOT}/bin/show",
        "args": ["${UNSET:-plan b}", "--key=${TOK}", "@{u} $(id) *"],
        "env": {"KEY": "${TOK}"},
    }
    install(lab, ws, {"my.db": server}, "codex", {"bin/show": SHOW})
    shutil.move(ws.path, lab.root / "moved here")
    moved = lab.folder("moved here", {"sub/": None})

    written = codex_servers(moved)["my-db"]
    assert written["env_vars"] == ["TOK", "UNSET"]
    result = lab.spawn([written["command"], *written["args"]], moved / "sub", {"TOK": "a '$(id)"})
    assert result.stdout.split("|") == [
        f"{moved}/.openpackage/plugins/kit",
        *["a '$(id)", "plan b", "--key=a '$(id)", "@{u} $(id) *", ""],
    ]


def test_an_input_is_asked_for_or_taken_from_a_variable(lab, ws):
    inputs = [{"id": "api-key", "type": "promptString", "password": True}]
    servers = {"db": {"command": "db", "env": {"K": "${input:api-key}"}}}
    package = lab.package("kit", {"mcp.json": {"servers": servers, "inputs": inputs}})

    assert "API_KEY" in ws.run("install", package, "--platforms", "copilot,claude", "-v").output
    assert ws.read_json(".vscode/mcp.json")["inputs"] == inputs
    assert ws.read_json(".vscode/mcp.json")["servers"]["db"]["env"] == {"K": "${input:api-key}"}
    assert ws.read_json(".mcp.json")["mcpServers"]["db"]["env"] == {"K": "${API_KEY}"}


def test_a_file_that_two_tools_read_gets_one_entry_until_both_are_gone(lab, ws):
    install(lab, ws, {"db": LOCAL}, "claude,copilot-cli")
    ws.run("uninstall", "kit", "--platforms", "claude")
    assert ws.read_json(".mcp.json") == {"mcpServers": {"db": LOCAL}}
