"""new, add, remove, move and set."""

import pytest
import yaml
from harness import skill
from terminal import DOWN, ENTER, Terminal

OWN = ".openpackage/"
MDC = "---\ndescription: Style\nglobs: *.c,*.h\nalwaysApply: false\n---\nUse tabs.\n"
AGENT = "---\n# who\nname: reviewer\ndescription: Reviews\n---\nReview.\n"
SERVERS = """{
  // ours
  "mcpServers": {
    "a": {"command": "a"},
    "b": {"command": "b"}
  }
}
"""


def hook(command):
    return {"hooks": [{"type": "command", "command": command}]}


@pytest.fixture
def own(ws):
    ws.write(
        {
            OWN + "openpackage.yml": "# the shop\nname: shop\nplatforms: [claude, cursor]\n",
            OWN + "agents/reviewer.md": AGENT,
            OWN + "skills/lint/SKILL.md": skill("lint"),
            OWN + "skills/lint/bin/run": "#!/bin/sh\n",
            OWN + "mcp.jsonc": SERVERS,
            OWN + "hooks/hooks.json": {"hooks": {"Stop": [hook("one"), hook("two")]}},
        }
    )
    ws.run("install")
    return ws


def in_step(ws, *args):
    """Runs a command after its dry run, and checks that it leaves nothing to install."""
    before = ws.snapshot()
    ws.run(*args, "--dry-run")
    assert ws.snapshot() == before
    output = ws.run(*args).output
    ws.run("status", "--check")
    return output


@pytest.mark.parametrize(
    ("flags", "place"),
    [
        ([], "home/.openpackage/packages/kit"),
        (["--scope", "project"], "project/.openpackage/packages/kit"),
        (["--scope", "local"], "project/.openpackage/packages/kit"),
        (["--scope", "root"], "project"),
        (["--path", "../elsewhere/kit"], "elsewhere/kit"),
    ],
)
def test_new(lab, ws, flags, place):
    manifest = lab.root / place / "openpackage.yml"
    ws.run("new", "kit", *flags, "--dry-run")
    assert not manifest.exists() and ws.snapshot() == {}

    ws.run("new", "kit", *flags)
    assert yaml.safe_load(manifest.read_text()) == {"name": "kit", "version": "0.1.0"}
    assert ws.has(OWN) == ("project" in flags or "local" in flags)
    assert "--force" in ws.refuses("new", "kit", *flags)
    ws.run("new", "kit", *flags, "--force")


def test_new_refuses_a_bad_name_and_needs_one(ws):
    assert "my-kit" in ws.refuses("new", "My Kit")
    ws.refuses("new", "../up", "--scope", "project")
    ws.run("new", status=2)


def test_new_copies_a_package_or_a_plugin(lab, ws):
    files = {"rules/a.md": "A\n", ".env": "KEY=1\n", "README.md": "Read.\n"}
    original = lab.package("kit", files, manifest="license: MIT # yes\n")
    original.commit()
    ws.run("new", "mine", "--scope", "project", "--from", original.url)
    assert ws.read(OWN + "packages/mine/openpackage.yml") == (
        "name: mine\nversion: 0.1.0\nlicense: MIT # yes\n"
    )
    assert ws.has(OWN + "packages/mine/rules/a.md") and not ws.has(OWN + "packages/mine/.env")

    plugin = lab.folder(
        "plugin",
        {
            ".claude-plugin/plugin.json": {"name": "p"},
            "skills/lint/SKILL.md": skill("lint"),
            "hooks/hooks.json": {"hooks": {"Stop": [hook("${CLAUDE_PLUGIN_ROOT}/scripts/x.sh")]}},
            ".claude-plugin/marketplace.json": {"plugins": [{"name": "p", "source": "./"}]},
            "scripts/x.sh": "#!/bin/sh\n",
            "CLAUDE.md": "For contributors.\n",
        },
    )
    ws.run("new", "fork", "--scope", "project", "--from", plugin)
    ws.run("validate", OWN + "packages/fork", "--strict")
    ws.run("install", "fork", "--platforms", "claude")
    assert ws.has(".claude/skills/lint/SKILL.md") and "x.sh" in ws.read(".claude/settings.json")
    assert not ws.has("CLAUDE.md")


def test_add_converts_a_tools_file_and_the_others_gain_it(own):
    own.write({".cursor/rules/style.mdc": MDC})
    before = own.snapshot()
    in_step(own, "add", ".cursor/rules/style.mdc")
    header = yaml.safe_load(own.read(OWN + "rules/style.md").split("---")[1])
    assert header == {"description": "Style", "globs": ["*.c", "*.h"]}
    assert "*.h" in own.read(".claude/rules/style.md")
    assert [path.name for path in (own / ".cursor/rules").iterdir()] == ["style.mdc"]
    assert "sync --push" in own.refuses("add", ".cursor/rules/style.mdc")
    own.run("undo")
    assert own.snapshot() == before


def test_add_takes_what_is_the_users_from_a_folder(own):
    settings = own.read_json(".claude/settings.json")
    settings["hooks"]["Stop"].append(hook("three"))
    own.write(
        {
            ".claude/skills/mine/SKILL.md": skill("mine"),
            ".claude/skills/mine/go.sh": "#!/bin/sh\n",
            ".claude/skills/mine/.env": "KEY=1\n",
            ".claude/commands/git/push.md": "Push.\n",
            ".claude/settings.json": settings,
            ".claude/notes.txt": "Private.\n",
        }
    )
    in_step(own, "add", ".claude")
    assert own.snapshot()[OWN + "skills/mine/go.sh"][1] and own.has(OWN + "commands/git/push.md")
    assert not own.has(OWN + "skills/mine/.env") and not own.has(OWN + "root")
    assert own.read_json(OWN + "hooks/hooks.json")["hooks"]["Stop"] == settings["hooks"]["Stop"]
    assert own.read_json(".claude/settings.json") == settings
    assert own.has(".claude/skills/mine/.env")


def test_add_to_a_package_by_id_and_never_over_other_content(lab, ws):
    ws.write({".claude/agents/reviewer.md": AGENT, ".cursor/agents/reviewer.md": AGENT + "More.\n"})
    ws.write({"docs/guide.txt": "Guide.\n"})
    ws.run("new", "kit")
    kit = lab.folder("home/.openpackage/packages/kit")
    before = ws.snapshot()

    assert "--platform" in ws.refuses("add", "agents/reviewer", "--to", "kit")
    ws.run("add", "agents/reviewer", "--to", "kit", "--platform", "claude")
    assert kit.read("agents/reviewer.md") == AGENT
    assert "--force" in ws.refuses("add", "kit", ".cursor/agents/reviewer.md")
    ws.run("add", "kit", ".cursor/agents/reviewer.md", "--platform-specific", "--apply")
    assert "More." in kit.read("agents/reviewer.cursor.md")
    ws.run("add", "kit", ".cursor/agents/reviewer.md", "--force")
    assert "More." in kit.read("agents/reviewer.md")
    ws.run("save", "kit", "docs/guide.txt")
    assert kit.read("root/docs/guide.txt") == "Guide.\n"
    assert ws.snapshot() == before


def test_add_takes_servers_but_no_secret(own):
    server = '[mcp_servers.c]\ncommand = "c"\n'
    own.write({".codex/config.toml": server + 'env = {API_KEY = "hunter2hunter2"}\n'})
    assert "hunter2" not in own.refuses("add", ".codex/config.toml")
    own.write({".codex/config.toml": server, ".env": "A=1\n"})
    in_step(own, "add", ".codex/config.toml")
    assert "// ours" in own.read(OWN + "mcp.jsonc")
    assert own.read_json(".mcp.json")["mcpServers"]["c"]["command"] == "c"
    own.refuses("add", ".env")


def test_dependencies_are_recorded_and_removed(lab, own):
    kit = lab.package("kit", {"rules/a.md": "---\nglobs: [a]\n---\nA\n"})
    lib = lab.package("lib", {"commands/b.md": "B\n"})
    own.run("add", "../packages/kit", "--dev")
    manifest = own.read(OWN + "openpackage.yml")
    assert manifest.startswith("# the shop\n")
    assert yaml.safe_load(manifest)["dev-dependencies"] == [
        {"name": "kit", "base": "../packages/kit"}
    ]
    assert not own.has(".claude/rules/a.md")

    own.run("install")
    in_step(own, "add", lib, "--to", "kit")
    assert yaml.safe_load(kit.read("openpackage.yml"))["dependencies"][0]["base"] == "../lib"
    assert own.has(".claude/commands/b.md")
    in_step(own, "rm", "lib", "--from", "kit")
    assert not own.has(".claude/commands/b.md")
    in_step(own, "rm", "kit")
    assert not own.has(".claude/rules/a.md") and kit.has("rules/a.md")


@pytest.mark.parametrize(
    "spec", ["skills/lint", "lint", ".claude/skills/lint", OWN + "skills/lint"]
)
def test_remove_an_item_with_its_copies(own, spec):
    before = own.snapshot()
    in_step(own, "remove", spec)
    assert not own.has(OWN + "skills") and not own.has(".claude/skills/lint")
    own.run("undo")
    assert own.snapshot() == before


def test_remove_settings_and_single_files(own):
    in_step(own, "remove", "mcp/a")
    assert own.read(OWN + "mcp.jsonc") == SERVERS.replace('    "a": {"command": "a"},\n', "")
    assert list(own.read_json(".mcp.json")["mcpServers"]) == ["b"]
    in_step(own, "remove", "hooks/stop-2")
    assert own.read_json(".claude/settings.json")["hooks"]["Stop"] == [hook("one")]
    in_step(own, "remove", "skills/lint/bin")
    assert own.has(".claude/skills/lint/SKILL.md") and not own.has(".claude/skills/lint/bin")

    assert "agents/reviewer" in own.refuses("remove", "agents/reviewr")
    for spec in ("outfit.lock", "openpackage.yml", "../.mcp.json", ".state"):
        own.refuses("remove", spec)
    own.run("remove", status=2)


def test_a_remote_package_is_not_changed(lab, own):
    kit = lab.package("kit", {"commands/b.md": "B\n"})
    kit.commit()
    own.run("install", kit.url)
    assert "outfit uninstall commands/b" in own.refuses("remove", "commands/b")
    assert "--from kit" in own.refuses("set", "kit", "--ver", "2.0.0")


def test_a_link_does_not_lead_a_write_out_of_the_package(lab, ws):
    ws.run("new", "kit", "--scope", "project")
    (ws / OWN / "packages/kit/rules").symlink_to(lab.folder("outside").path)
    ws.write({".cursor/rules/style.mdc": MDC})
    ws.refuses("add", ".cursor/rules/style.mdc", "--to", "kit")
    assert list((lab.root / "outside").iterdir()) == []


def test_move_renames_files_and_the_name_key(own):
    own.write({OWN + "agents/reviewer.cursor.md": AGENT + "Cursor.\n"}).run("install")
    in_step(own, "move", "agents/reviewer", "critic")
    assert own.read(OWN + "agents/critic.md") == AGENT.replace("reviewer", "critic")
    assert "Cursor." in own.read(".cursor/agents/critic.md") and not own.has(
        ".claude/agents/reviewer.md"
    )
    in_step(own, "mv", "lint", "skills/check")
    assert own.read(".claude/skills/check/SKILL.md") == skill("check")
    assert own.snapshot()[OWN + "skills/check/bin/run"][1] and not own.has(OWN + "skills/lint")
    assert "my-check" in own.refuses("move", "check", "My Check")


def test_move_replaces_only_with_force(own):
    assert "--force" in own.refuses("move", "mcp/a", "b")
    own.write({OWN + "skills/old/SKILL.md": skill("old"), OWN + "skills/old/x": "x"}).run("install")
    assert "--force" in own.refuses("move", "lint", "old")
    in_step(own, "move", "lint", "old", "--force")
    assert own.has(OWN + "skills/old/bin/run") and not own.has(OWN + "skills/old/x")


def test_move_between_installed_packages_leaves_the_tools_as_they_are(own):
    own.run("new", "kit", "--scope", "project")
    own.write({OWN + "packages/kit/commands/b.md": "B\n"}).run("install", "kit")
    tools = own.users_files()
    for item in ("skills/lint", "mcp/a", "agents/reviewer"):
        in_step(own, "move", item, "--to", "kit")
    in_step(own, "move", "commands/b", "--to", ".")
    assert own.has(OWN + "packages/kit/skills/lint/bin/run") and own.has(OWN + "commands/b.md")
    assert own.users_files() == tools


def test_set(lab):
    kit = lab.package("kit", {}, manifest="# keep me\nauthor: A # me\n")
    flags = ["--ver", "1.1.0", "--keywords", "a b,c", "--private", "true", "--description", "x: y"]
    kit.run("set", *flags, "--license", "MIT", "--platforms", "claude-code", "--non-interactive")
    assert "# keep me\nauthor: A # me\n" in kit.read("openpackage.yml")
    assert yaml.safe_load(kit.read("openpackage.yml")) == {
        "name": "kit",
        "version": "1.1.0",
        "author": "A",
        "description": "x: y",
        "license": "MIT",
        "keywords": ["a", "b", "c"],
        "private": True,
        "platforms": ["claude"],
    }
    kit.run("set", "--no-platforms", "--license", "")
    assert not {"platforms", "license"} & set(yaml.safe_load(kit.read("openpackage.yml")))
    assert list(kit.snapshot()) == ["openpackage.yml"]
    for bad in (["--ver", "1"], ["--name", "A b"], ["--homepage", "x"], ["--platforms", "nope"]):
        kit.refuses("set", *bad)
    kit.run("set", status=2)


def test_set_platforms_of_the_workspace_moves_what_is_installed(own):
    in_step(own, "set", "--platforms", "claude", "gemini")
    assert own.has(".gemini/agents/reviewer.md") and not own.has(".cursor/mcp.json")
    assert own.read(OWN + "openpackage.yml").startswith("# the shop\n")


@pytest.mark.parametrize(
    ("name", "text"),
    [("commands/t.toml", 'prompt = "Do {{args}}."\n'), ("rules/t.mdc", MDC)],
)
def test_a_file_in_a_tools_form_moves_as_it_is(own, name, text):
    own.run("new", "kit", "--scope", "project")
    own.write({"drafts/" + name: text})
    in_step(own, "add", "drafts/" + name)
    in_step(own, "move", "t", "--to", "kit")
    assert own.read(OWN + "packages/kit/" + name) == text
    own.run("move", "t", "u", "--from", "kit")
    own.run("validate", OWN + "packages/kit")


def test_a_root_file_goes_to_a_package_without_outfits_sections(own):
    own.write({OWN + "AGENTS.md": "Installed.\n", "AGENTS.md": "Mine.\n"}).run("install")
    assert "outfit import" in own.refuses("add", "AGENTS.md")
    own.run("new", "kit", "--scope", "project")
    own.run("add", "AGENTS.md", "--to", "kit")
    assert own.read(OWN + "packages/kit/AGENTS.md").strip() == "Mine."


def test_removing_the_last_item_leaves_nothing_installed(ws):
    ws.write({".claude/agents/reviewer.md": AGENT})
    in_step(ws, "add", "agents/reviewer")
    in_step(ws, "remove", "reviewer")
    assert not ws.has(".claude/agents/reviewer.md") and not ws.has(OWN + "agents")


def test_a_terminal_is_asked(own):
    before = own.snapshot()
    assert Terminal(own, "remove", "lint").expect("Remove skills/lint").type("n" + ENTER).finish()
    assert own.snapshot() == before

    picker = Terminal(own, "remove").expect("skills/lint")
    assert picker.type(DOWN + " " + ENTER).finish() == 0
    assert not own.has(OWN + "skills") and own.has(OWN + "agents/reviewer.md")

    form = Terminal(own, "set")
    for field in ("name", "version", "description", "author", "license", "homepage"):
        form.expect(field).type(("2.0.0" if field == "version" else "") + ENTER)
    assert form.finish() == 0
    manifest = yaml.safe_load(own.read(OWN + "openpackage.yml"))
    assert (manifest["name"], manifest["version"]) == ("shop", "2.0.0")


def test_added_settings_become_outfits_and_are_not_doubled(own):
    settings = own.read_json(".claude/settings.json")
    settings["hooks"]["SessionStart"] = [hook("greet")]
    servers = own.read_json(".cursor/mcp.json")
    servers["mcpServers"]["c"] = {"command": "c", "env": {"K": "${env:K}"}}
    own.write({".claude/settings.json": settings, ".cursor/mcp.json": servers})

    in_step(own, "add", ".claude/settings.json")
    assert own.read(".claude/settings.json").count("greet") == 1
    assert "warning" not in in_step(own, "add", ".cursor/mcp.json")
    assert own.read_json(".mcp.json")["mcpServers"]["c"]["env"] == {"K": "${K}"}
    in_step(own, "remove", "mcp/c")
    assert list(own.read_json(".cursor/mcp.json")["mcpServers"]) == ["a", "b"]
