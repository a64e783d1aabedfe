"""Install, uninstall and list: targets, selections, repeats and refusals."""

import shutil
import time

import pytest
import yaml
from harness import STARTER, skill

RULE = "---\nglobs: ['*.c']\n---\nNo tabs.\n"
CURSOR_RULE = ".cursor/rules/c.mdc"
CLAUDE_RULE = ".claude/rules/c.md"


@pytest.fixture
def kit(lab):
    files = {"rules/c.md": RULE, "skills/a/SKILL.md": skill("a"), "skills/b/SKILL.md": skill("b")}
    return lab.package("kit", files)


def dependencies(ws):
    return yaml.safe_load(ws.read(".openpackage/openpackage.yml"))["dependencies"]


def stamps(ws):
    return {name: (ws / name).stat().st_ctime_ns for name in ws.snapshot()}


def test_installs_for_the_detected_tools_and_no_other(ws, kit):
    ws.write({".cursor/": "", "CLAUDE.md": "mine\n"})
    output = ws.run("install", kit).stdout
    assert "Claude Code (CLAUDE.md), Cursor (.cursor/)" in output
    assert "+ kit 1.0.0" in output and "1 rule, 2 skills" in output
    tops = {name.split("/")[0] for name in ws.users_files()}
    assert tops == {".claude", ".cursor", "CLAUDE.md"}
    assert ws.read("CLAUDE.md") == "mine\n"


def test_a_repeat_writes_nothing_and_uninstall_restores_every_byte(ws):
    ws.write(
        {
            "CLAUDE.md": "# Mine\r\n\r\nno final newline",
            ".mcp.json": '{"mcpServers":{"mine":{"command":"x"}}}',
            ".codex/config.toml": '# why\nmodel = "o3" # best\n\n[mcp_servers.a]\ncommand = "x"\n',
        }
    )
    before = ws.users_files()
    ws.run("install", STARTER)
    assert "docs" in ws.read(".mcp.json") and "docs" in ws.read(".codex/config.toml")
    written = stamps(ws)
    for repeat in (["install", STARTER], ["install"], ["update"]):
        assert ws.json(*repeat)["data"]["changed"] is False
        assert stamps(ws) == written
    ws.run("uninstall", "starter")
    assert ws.users_files() == before


def test_a_dry_run_creates_nothing_and_shows_the_real_plan(ws, kit):
    planned = ws.json("install", kit, "--platforms", "claude", "--dry-run")["data"]["files"]
    assert ws.snapshot(skip=()) == {}
    assert ws.json("install", kit, "--platforms", "claude")["data"]["files"] == planned
    assert {"action": "create", "path": CLAUDE_RULE, "package": "kit"} in planned


def test_without_a_tool_or_a_terminal_the_error_names_the_flag(ws, lab, kit):
    lab.home.write({".cursor/": ""})
    assert "--platforms cursor" in ws.refuses("install", kit)


def test_named_platforms_are_recorded_replayed_added_to_and_taken_away(ws, kit):
    ws.write({".cursor/": "", ".claude/": ""})
    ws.run("install", kit, "--platform=CursorCLI")
    ws.run("install")
    ws.run("update")
    assert ws.has(CURSOR_RULE) and not ws.has(CLAUDE_RULE)
    ws.run("install", "--platforms", "claude", kit)
    assert dependencies(ws)[0]["platforms"] == ["claude", "cursor"]
    ws.run("uninstall", "kit", "--platforms", "cursor")
    assert ws.has(CLAUDE_RULE) and not ws.has(CURSOR_RULE)
    assert "not installed for cursor" in ws.refuses("uninstall", "kit", "--platforms", "cursor")
    ws.run("uninstall", "kit", "--platforms", "claude")
    assert ws.users_files() == {".cursor": None, ".claude": None}


def test_naming_a_platform_keeps_those_already_served(ws, kit):
    ws.write({".cursor/": ""}).run("install", kit)
    ws.run("install", kit, "--platforms", "claude")
    assert ws.has(CURSOR_RULE) and ws.has(CLAUDE_RULE)


def test_a_new_tool_is_no_drift_and_gets_its_files_from_a_bare_install(ws, lab, kit):
    ws.write({".cursor/": ""}).run("install", kit)
    other = lab.package("other", {"rules/o.md": RULE})
    ws.run("install", other, "--platforms", "claude")
    assert ws.json("install", other, "--platforms", "claude")["data"]["changed"] is False
    ws.run("status", "--check")
    ws.run("install")
    assert ws.has(CLAUDE_RULE)


def test_a_tool_can_be_left_altogether(ws, kit):
    ws.write({".cursor/": "", ".claude/": "", ".openpackage/rules/own.md": RULE})
    ws.run("install", kit)
    ws.run("uninstall", "--platforms", "cursor")
    ws.run("install")
    assert [name for name in ws.users_files() if name.startswith(".cursor/")] == []
    assert ws.has(".claude/rules/own.md")


@pytest.mark.parametrize(("name", "said"), [("cusror", "cursor"), ("codex", "disabled")])
def test_an_unusable_platform_is_refused(ws, kit, name, said):
    ws.write({".openpackage/platforms.jsonc": {"codex": {"enabled": False}}})
    assert said in ws.refuses("install", kit, "--platforms", name)


def test_selections_add_up_and_single_items_can_go(ws, kit):
    def skills():
        return sorted(path.name for path in ws.path.glob(".claude/skills/*"))

    ws.write({".claude/": ""}).run("install", kit, "--skills", "a")
    assert skills() == ["a"] and not ws.has(CLAUDE_RULE)
    ws.run("install", kit, "-s", "b")
    assert skills() == ["a", "b"]
    ws.run("install", kit)
    ws.run("uninstall", "skills/a")
    ws.run("install")
    assert skills() == ["b"] and ws.has(CLAUDE_RULE)
    ws.run("install", kit, "--skills", "a")
    assert skills() == ["a", "b"]


def test_a_local_source_is_taken_as_it_is_now(ws, kit):
    ws.write({".claude/": ""}).run("install", kit)
    for text in ("No taps.", "No tags."):
        ws.run("install")
        kit.write({"rules/c.md": RULE.replace("No tabs.", text)})
        assert "is behind its source" in ws.run("status", "--check", status=1).stdout
        ws.run("install")
        assert text in ws.read(CLAUDE_RULE)


def test_uninstalling_an_item_hides_no_change_of_its_source(ws, kit):
    ws.write({".claude/": ""}).run("install", kit)
    kit.write({"openpackage.yml": "name: kit\nversion: 2.0.0\n"})
    time.sleep(0.05)  # A file changed within a clock tick is read again anyway.
    ws.run("uninstall", "kit/skills/a")
    ws.run("install")
    assert "2.0.0" in ws.read(".openpackage/outfit.lock")


def test_a_source_that_is_gone_is_named_with_the_way_out(ws, kit):
    ws.write({".claude/": ""}).run("install", kit)
    shutil.rmtree(kit)
    output = ws.refuses("install")
    assert "openpackage.yml:3" in output and "or uninstall the package" in output


def test_uninstall_needs_no_source(ws, lab, kit):
    other = lab.package("other", {"rules/o.md": RULE})
    ws.write({".claude/": ""}).run("install", kit, other)
    kit.path.parent.rename(lab.root / "gone")
    ws.run("uninstall", "kit")
    assert ws.has(".claude/rules/o.md") and not ws.has(CLAUDE_RULE)


def test_a_package_that_another_needs_stays(ws, lab, kit):
    top = lab.package("top", {}, manifest="dependencies:\n  - name: kit\n    base: ../kit\n")
    ws.write({".claude/": ""}).run("install", top)
    assert "top needs it" in ws.refuses("uninstall", "kit")
    ws.run("uninstall", "top")
    assert not ws.has(CLAUDE_RULE)


@pytest.mark.parametrize("leaving", ["kit", "second"])
def test_a_needed_package_loses_the_tools_of_a_root_that_goes(ws, lab, kit, leaving):
    needs_kit = "dependencies:\n  - {name: kit, base: ../kit}\n"
    first, second = (lab.package(name, {}, manifest=needs_kit) for name in ("first", "second"))
    ws.run("install", first, "--platforms", "claude")
    ws.run("install", kit if leaving == "kit" else second, "--platforms", "cursor")
    assert ws.has(CURSOR_RULE)
    ws.run("uninstall", leaving)
    assert ws.has(CLAUDE_RULE) and not ws.has(CURSOR_RULE)
    ws.run("status", "--check")


def test_user_scope_and_project_scope_are_separate(ws, lab, kit):
    ws.run("install", "-g", kit, "--platforms", "claude")
    assert lab.home.has(CLAUDE_RULE) and ws.snapshot() == {}
    assert ws.json("list")["data"]["packages"] == []
    assert ws.json("list", "-g")["data"]["packages"][0]["name"] == "kit"
    ws.run("uninstall", "-g", "kit")
    assert lab.home.snapshot(skip=(".openpackage", ".cache")) == {}


def test_the_workspace_is_found_from_a_subfolder_and_by_cwd(ws, lab, kit):
    ws.write({".claude/": "", "src/deep/": ""})
    lab.home.run("--cwd", ws, "install", kit)
    ws.run("uninstall", "kit", cwd="src/deep")
    assert not ws.has(CLAUDE_RULE) and not ws.has("src/deep/.openpackage")


@pytest.mark.parametrize(
    ("files", "said"),
    [
        ({".mcp.json": '{\n"mcpServers":{"x":'}, ".mcp.json:2"),
        ({".openpackage/openpackage.yml": "name: x\ndependencies: [\n"}, "openpackage.yml:"),
        ({".openpackage/openpackage.yml": "name: x\nplatforms: [clod]\n"}, "openpackage.yml:2"),
    ],
)
def test_a_broken_file_is_named_with_its_line(ws, files, said):
    assert said in ws.write({".claude/": "", **files}).refuses("install", STARTER)


def test_a_missing_or_empty_source_fails(ws, lab):
    ws.write({".claude/": ""})
    assert "nowhere" in ws.refuses("install", "./nowhere")
    assert "nothing" in ws.refuses("install", lab.folder("bare", {"README.md": "Hello\n"}))


def test_list_shows_items_files_and_tokens(ws, kit):
    ws.run("install", kit, "--platforms", "claude", "cursor")
    [listed] = ws.json("list", "--files", "--status", "-p", "claude")["data"]["packages"]
    assert listed["items"] == ["rules/c", "skills/a", "skills/b"]
    assert CLAUDE_RULE in listed["files"] and CURSOR_RULE not in listed["files"]
    assert listed["status"] == "in sync" and listed["tokens"]["claude"] > 0
    assert 'Did you mean "kit"' in ws.refuses("list", "kti")


def test_the_context_budget_is_checked(ws, lab):
    wordy = lab.package("wordy", {"rules/w.md": "Say more. " * 400})
    ws.write({".claude/": ""}).run("install", wordy)
    manifest = ws.read(".openpackage/openpackage.yml")
    ws.write({".openpackage/openpackage.yml": manifest + "context-budget: 5000\n"})
    ws.run("status", "--check")
    ws.write({".openpackage/openpackage.yml": manifest + "context-budget: 500\n"})
    assert "context-budget of 500" in ws.refuses("status", "--check")


def test_strict_fails_on_a_loss_even_on_a_repeat(ws, lab):
    agent = "---\nname: a\ndescription: d\ncolor: blue\n---\nWork.\n"
    lossy = lab.package("lossy", {"agents/a.md": agent})
    assert ws.json("install", lossy, "--platforms", "codex")["data"]["losses"]
    assert "--strict" in ws.refuses("install", "--strict")


def test_a_repeat_tells_the_losses_only_with_verbose(ws):
    ws.run("install", STARTER, "--platforms", "codex")
    shutil.rmtree(ws / ".openpackage/.state")
    assert ws.run("install").output == "Everything is up to date.\n"
    assert "starter: agents/reviewer" in ws.run("install", "-v").output


def test_installing_a_package_whose_every_item_is_excluded_fails(ws, kit):
    ws.write({".claude/": ""}).run("install", kit)
    ws.run("uninstall", "rules/c", "skills/a", "skills/b")
    assert "exclude" in ws.refuses("install", kit)
