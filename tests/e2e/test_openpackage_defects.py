"""What OpenPackage 0.11.3 gets wrong, and outfit must not."""

import pytest
from harness import skill

PLATFORMS = ".openpackage/platforms.jsonc"
SERVER = {"command": "db", "args": ["-y", "serve"]}
BINARY = b"\x89PNG\0\xff\xfe"
LINT = {
    "skills/lint/SKILL.md": skill("lint"),
    "skills/lint/bin/run.sh": "#!/bin/sh\n",
    "skills/lint/logo.png": BINARY,
}


@pytest.fixture
def ws(lab):
    return lab.workspace("project", {".claude/": None})


def with_flows(ws, *flows):
    ws.write({PLATFORMS: {"tool": {"name": "Tool", "rootDir": ".tool", "export": flows}}})
    return "--platforms", "tool"


def test_reinstalling_repeats_no_list(lab, ws):
    kit = lab.package("kit", {"mcp.json": {"mcpServers": {"db": SERVER}}, "x.json": {"a": [1]}})
    tool = with_flows(ws, {"from": "x.json", "to": ".tool/x.json", "merge": "deep"})
    for _ in range(2):
        ws.run("install", kit, *tool, "claude", "--force")
    assert ws.read_json(".mcp.json")["mcpServers"]["db"] == SERVER
    assert ws.read_json(".tool/x.json") == {"a": [1]}


def test_a_namespaced_skill_moves_whole(lab, ws):
    ws.run("install", lab.package("kit", LINT), "--namespace", "my")
    assert [path.name for path in (ws / ".claude/skills").iterdir()] == ["my-lint"]
    assert ws.has(".claude/skills/my-lint/bin/run.sh")


def test_an_edit_outlives_reinstall_and_uninstall(lab, ws):
    kit = lab.package("kit", {"rules/a.md": "Theirs.\n"})
    ws.run("install", kit)
    ws.write({".claude/rules/a.md": "Mine.\n"})
    ws.run("install", kit)
    ws.run("uninstall", "kit")
    assert ws.read(".claude/rules/a.md") == "Mine.\n"


def test_nothing_of_a_package_is_dropped(lab, ws):
    hook = {"type": "command", "command": "${CLAUDE_PLUGIN_ROOT}/scripts/go.sh"}
    files = {
        "hooks/hooks.json": {"hooks": {"Stop": [{"hooks": [hook]}]}},
        "scripts/go.sh": "#!/bin/sh\n",
        "skills/lint/.settings": "x\n",
        "rules/a.mdc": "---\nalwaysApply: true\n---\nRule.\n",
        "CLAUDE.md": "For Claude.\n",
    }
    ws.write({"CLAUDE.md": "Mine.\n"}).run("install", lab.package("kit", LINT | files))
    assert "Stop" in ws.read_json(".claude/settings.json")["hooks"]
    assert ws.has(".openpackage/plugins/kit/scripts/go.sh")
    assert ws.has(".claude/skills/lint/.settings") and "Rule." in ws.read(".claude/rules/a.md")
    assert "For Claude." in ws.read("CLAUDE.md")


@pytest.mark.parametrize("files", [{}, {"CLAUDE.md": "Mine.\n"}])
def test_instructions_come_once_and_go_again(lab, ws, files):
    kit = lab.package("kit", {"AGENTS.md": "Theirs.\n"})
    before = ws.write(files).users_files()
    for _ in range(2):
        ws.run("install", kit, "--force")
    assert max(file[0].count(b"Theirs.") for file in ws.users_files().values() if file) == 1
    ws.run("uninstall", "kit")
    assert ws.users_files() == before


@pytest.mark.parametrize(
    ("release", "source"), [("publish --local", "kit"), ("pack", "../packages/kit/kit-1.0.0.tgz")]
)
def test_registry_and_tarball_install_the_same_bytes_and_modes(lab, ws, release, source):
    lab.package("kit", LINT).run(*release.split())
    ws.run("install", source)
    assert lab.folder("project/.claude").snapshot() == lab.folder("expected", LINT).snapshot()


def test_odd_servers_go_again_and_comments_stay(lab, ws):
    servers = {"a.b": SERVER, "c": SERVER | {"env": {}}}
    before = ws.write({".mcp.json": '{\n  // Mine.\n  "mcpServers": {}\n}\n'}).users_files()
    ws.run("install", lab.package("kit", {"mcp.json": {"mcpServers": servers}}))
    assert "// Mine." in ws.read(".mcp.json") and '"a.b"' in ws.read(".mcp.json")
    ws.run("uninstall", "kit")
    assert ws.users_files() == before


def test_a_comment_does_not_spoil_a_flow(lab, ws):
    steps = [{"$comment": "Alone"}, {"$comment": "Beside", "$rename": {"a": "b"}}]
    tool = with_flows(ws, {"$comment": "On", "from": "x.json", "to": ".tool/x.json", "map": steps})
    ws.run("install", lab.package("kit", {"x.json": {"a": 1}}), *tool)
    assert ws.read_json(".tool/x.json") == {"b": 1}


def test_a_plugins_flat_servers_get_their_wrapper(lab, ws):
    files = {".claude-plugin/plugin.json": {"name": "kit"}, ".mcp.json": {"db": SERVER}}
    ws.run("install", lab.folder("kit", files))
    assert ws.read_json(".mcp.json") == {"mcpServers": {"db": SERVER}}


@pytest.mark.parametrize("host", ["github.com", "git.example.invalid"])
def test_a_ref_and_a_folder_are_honoured_on_any_host(lab, ws, host):
    repository = lab.folder("hosted/acme/tools.git")
    repository.commit({"kit/openpackage.yml": "name: kit\n", "kit/rules/a.md": "Old.\n"}, tag="old")
    repository.commit({"kit/rules/a.md": "New.\n"})
    rewrite = f'[url "{(lab.root / "hosted").as_uri()}/"]\ninsteadOf = https://{host}/\n'
    lab.home.write({".gitconfig": rewrite})
    ws.run("install", f"https://{host}/acme/tools.git#old&path=kit")
    assert ws.read(".claude/rules/a.md") == "Old.\n"
    assert [package["name"] for package in ws.json("list")["data"]["packages"]] == ["kit"]


def test_a_flat_pattern_matches_and_every_target_is_written(lab, ws):
    tool = with_flows(
        ws,
        {"from": "rules/*.md", "to": ".tool/*.md"},
        {"from": "x.json", "to": {".tool/one.json": {}, ".tool/two.json": {"embed": "in"}}},
    )
    ws.run("install", lab.package("kit", {"rules/a.md": "A.\n", "x.json": {"a": 1}}), *tool)
    assert ws.read(".tool/a.md") == "A.\n" and ws.read_json(".tool/one.json") == {"a": 1}
    assert ws.read_json(".tool/two.json") == {"in": {"a": 1}}


def test_another_platform_adds_to_the_earlier_ones(lab, ws):
    kit = lab.package("kit", {"rules/a.md": "A.\n"})
    ws.run("install", kit, "--platforms", "claude")
    ws.run("install", kit, "--platforms", "cursor")
    assert ws.has(".claude/rules/a.md") and ws.has(".cursor/rules/a.mdc")
