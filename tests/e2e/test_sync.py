"""sync, save and apply: edits travel between the tools' copies and their sources."""

import json
import os
import shutil

import pytest
import tomllib
from harness import skill

OWN = ".openpackage/"
BODY = "One.\n\nTwo.\n\nThree.\n\nFour.\n"
RULE = f"---\n# why it is scoped\ndescription: Style\nglobs: ['*.c']\n---\n{BODY}"
AGENT = (
    "---\nname: reviewer\ndescription: Reviews\ntools: Read, Grep # no edits\ncolor: blue\n---\n"
    + BODY
)
SERVERS = """{
  // the team's database
  "mcpServers": {
    "db": {"command": "db", "args": ["--ro"], "env": {"KEY": "${DB_KEY}"}, "timeout": 9000}
  }
}
"""
HOOKS = {
    "hooks": {
        "Stop": [{"hooks": [{"type": "command", "command": "make lint"}]}],
        "PreToolUse": [{"matcher": "Bash", "hooks": [{"type": "command", "command": "guard --a"}]}],
    }
}
CONTENT = {
    "rules/style.md": RULE,
    "rules/commits.md": "---\ndescription: How to commit\n---\n\nBe brief.\n\nSay why.\n",
    "agents/reviewer.md": AGENT,
    "commands/explain.md": "---\ndescription: Explain\n---\nExplain $ARGUMENTS now.\n\nBe clear.\n",
    "skills/lint/SKILL.md": skill("lint", BODY),
    "skills/lint/run.sh": "#!/bin/sh\necho lint\n",
    "AGENTS.md": "Run the tests.\n",
    "mcp.jsonc": SERVERS,
    "hooks/hooks.json": HOOKS,
    "permissions.jsonc": '{\n  // safe\n  "allow": ["Bash(git status:*)"],\n'
    '  "deny": ["Read(./.env)", "Read(./key)"]\n}\n',
}
TOOLS = "platforms: [claude, codex, cursor, gemini]\n"


@pytest.fixture
def own(ws):
    ws.write({OWN + name: text for name, text in CONTENT.items()})
    ws.write({OWN + "openpackage.yml": "name: shop\n" + TOOLS})
    ws.run("install")
    return ws


def edit(folder, path, old, new):
    text = folder.read(path)
    assert old in text, text
    folder.write({path: text.replace(old, new, 1)})


def synced(ws, *args):
    output = ws.run(*(args or ("sync",))).output
    ws.run("status", "--check")
    assert ws.json("sync")["data"]["changed"] is False
    return output


@pytest.mark.parametrize(
    "copy",
    [".cursor/rules/style.mdc", ".claude/rules/style.md", ".agents/skills/style/SKILL.md"],
)
def test_an_edited_rule_reaches_its_source_and_the_other_tools(own, copy):
    edit(own, copy, "Two.", "Deux.")
    edit(own, copy, "Style", "House style")
    before = own.snapshot()

    assert f"Pushed {copy}" in synced(own)

    assert own.read(OWN + "rules/style.md") == RULE.replace("Two.", "Deux.").replace(
        "Style", "House style"
    )
    assert "Deux." in own.read(".cursor/rules/style.mdc")
    assert "Deux." in own.read(".claude/rules/style.md")
    own.run("undo")
    assert own.snapshot() == before


def test_changed_globs_come_back_in_the_universal_form(own):
    edit(own, ".cursor/rules/style.mdc", "*.c", "*.c,*.h")
    synced(own, "save")
    assert "*.h" in own.read(".claude/rules/style.md")
    assert "# why it is scoped" in own.read(OWN + "rules/style.md")
    assert "alwaysApply" not in own.read(OWN + "rules/style.md")


@pytest.mark.parametrize("copy", [".codex/agents/reviewer.toml", ".gemini/agents/reviewer.md"])
def test_keys_that_the_tool_cannot_hold_stay(own, copy):
    edit(own, copy, "Reviews", "Audits")
    edit(own, copy, "Four.", "Vier.")
    synced(own, "sync", "--push")
    assert own.read(OWN + "agents/reviewer.md") == AGENT.replace("Reviews", "Audits").replace(
        "Four.", "Vier."
    )


@pytest.mark.parametrize("copy", [".gemini/commands/explain.toml", ".cursor/commands/explain.md"])
def test_a_commands_placeholders_come_back_and_its_legend_does_not(own, copy):
    edit(own, copy, " now.", " slowly.")
    synced(own)
    expected = CONTENT["commands/explain.md"].replace(" now.", " slowly.")
    assert own.read(OWN + "commands/explain.md") == expected


def test_sections_of_root_files(own):
    edit(own, "GEMINI.md", "Run the tests.", "Run all the tests.")
    edit(own, "AGENTS.md", "Be brief.", "Be very brief.")
    own.write({"AGENTS.md": "Mine.\n\n" + own.read("AGENTS.md")})
    synced(own)
    assert own.read(OWN + "AGENTS.md") == "Run all the tests.\n"
    assert own.read(OWN + "rules/commits.md") == CONTENT["rules/commits.md"].replace(
        "Be brief", "Be very brief"
    )
    assert own.read("AGENTS.md").startswith("Mine.\n")
    assert "Run all the tests." in own.read("AGENTS.md")


def test_a_skills_edited_and_added_files(own):
    edit(own, ".claude/skills/lint/run.sh", "echo lint", "echo more")
    own.write(
        {
            ".agents/skills/lint/bin/fix": "#!/bin/sh\n",
            ".agents/skills/lint/logo.bin": b"\0\1\xff",
            ".agents/skills/lint/.env": "KEY=1\n",
            ".agents/skills/lint/__pycache__/x.pyc": b"\0",
        }
    )
    synced(own)
    for folder in (OWN + "skills/lint/", ".claude/skills/lint/"):
        files = own.snapshot()
        assert files[folder + "run.sh"] == (b"#!/bin/sh\necho more\n", True)
        assert files[folder + "bin/fix"] == (b"#!/bin/sh\n", True)
        assert files[folder + "logo.bin"] == (b"\0\1\xff", False)
        assert not own.has(folder + ".env") and not own.has(folder + "__pycache__")


def test_only_a_push_deletes_and_never_a_whole_item(own):
    own.write({".claude/skills/lint/run.sh": None})
    synced(own)
    assert own.has(".claude/skills/lint/run.sh")

    shutil.rmtree(own / ".claude/skills/lint")
    own.write({".cursor/rules/style.mdc": None})
    own.run("sync", "--push")
    assert own.has(OWN + "skills/lint/run.sh") and own.has(OWN + "rules/style.md")

    own.run("install")
    own.write({".claude/skills/lint/run.sh": None})
    synced(own, "sync", "--push")
    assert not own.has(OWN + "skills/lint/run.sh") and not own.has(".agents/skills/lint/run.sh")


def test_servers_merge_by_key_and_keep_comments_and_references(own):
    edit(own, ".codex/config.toml", '"--ro"', '"--rw"')
    edit(own, ".cursor/mcp.json", '"KEY":', '"HOST": "${env:DB_HOST}", "KEY":')
    synced(own)
    text = own.read(OWN + "mcp.jsonc")
    assert "// the team's database" in text
    assert json.loads(text.replace("// the team's database", ""))["mcpServers"]["db"] == {
        "command": "db",
        "args": ["--rw"],
        "env": {"KEY": "${DB_KEY}", "HOST": "${DB_HOST}"},
        "timeout": 9000,
    }
    assert own.read_json(".mcp.json")["mcpServers"]["db"]["args"] == ["--rw"]
    assert tomllib.loads(own.read(".codex/config.toml"))["mcp_servers"]["db"]


def test_a_secret_is_not_pushed(own):
    token = "ghp_" + "aB3dE5fG7hJ9kL1mN2pQ4rS6tU8vW0xYz1A2"
    edit(own, ".mcp.json", "${DB_KEY}", token)
    output = own.run("sync").output
    assert "not pushed" in output and token not in output
    assert own.read(OWN + "mcp.jsonc") == SERVERS and token in own.read(".mcp.json")


@pytest.mark.parametrize("copy", [".claude/settings.json", ".gemini/settings.json"])
def test_hooks(own, copy):
    edit(own, copy, "guard --a", "guard --b")
    synced(own)
    assert (
        own.read(OWN + "hooks/hooks.json")
        == json.dumps(HOOKS, indent=2).replace("--a", "--b") + "\n"
    )
    for path in (".claude/settings.json", ".gemini/settings.json", ".codex/hooks.json"):
        assert own.read(path).count("guard --") == 1 and "guard --b" in own.read(path)


def test_permissions(own):
    edit(own, ".claude/settings.json", "git status", "git log")
    settings = own.read_json(".claude/settings.json")
    settings["permissions"]["deny"].remove("Read(./key)")
    own.write({".claude/settings.json": settings})
    synced(own, "sync", "--push")
    assert own.read(OWN + "permissions.jsonc") == (
        '{\n  // safe\n  "allow": ["Bash(git log:*)"],\n  "deny": ["Read(./.env)"]\n}\n'
    )
    assert "key" not in own.read(".cursor/cli.json") and ".env" in own.read(".cursor/cli.json")


def test_edits_of_two_copies_and_of_the_source_merge(own):
    edit(own, ".cursor/rules/style.mdc", "One.", "Un.")
    edit(own, ".cursor/rules/style.mdc", "Style", "Manner")
    edit(own, ".claude/rules/style.md", "*.c", "*.cc")
    edit(own, ".claude/rules/style.md", "Four.", "Vier.")
    edit(own, OWN + "rules/style.md", "Two.", "Due.")
    synced(own)
    for path in (OWN + "rules/style.md", ".cursor/rules/style.mdc", ".claude/rules/style.md"):
        assert all(word in own.read(path) for word in ("Un.", "Due.", "Vier.", "Manner", "*.cc"))


@pytest.fixture
def rivals(own):
    edit(own, ".cursor/rules/style.mdc", "Two.", "Cursor.")
    edit(own, ".claude/rules/style.md", "Two.", "Claude.")
    os.utime(own / ".claude/rules/style.md", (1e9, 1e9))
    edit(own, "GEMINI.md", "Run the tests.", "Test.")
    return own


def test_rival_copies_are_a_named_conflict(rivals):
    output = rivals.refuses("sync")
    assert ".cursor/rules/style.mdc" in output and ".claude/rules/style.md" in output

    assert "left alone" in rivals.run("sync", "--conflicts", "skip").output
    assert rivals.read(OWN + "rules/style.md") == RULE
    assert rivals.read(OWN + "AGENTS.md") == "Test.\n"
    assert "Claude." in rivals.read(".claude/rules/style.md")


@pytest.mark.parametrize(
    ("flags", "winner"),
    [
        (["-f"], "Cursor."),
        (["--conflicts", "auto"], "Cursor."),
        (["--conflicts", "source"], "Two."),
        (["-f", "--platforms", "claude"], "Claude."),
    ],
)
def test_a_flag_chooses_among_rivals(rivals, flags, winner):
    rivals.run("sync", *flags)
    for path in (OWN + "rules/style.md", ".cursor/rules/style.mdc", ".claude/rules/style.md"):
        assert f"\n{winner}\n" in rivals.read(path)


@pytest.mark.parametrize(("policy", "winner"), [("workspace", "Copy."), ("source", "Source.")])
def test_a_conflict_with_the_source(own, policy, winner):
    edit(own, ".cursor/rules/style.mdc", "Two.", "Copy.")
    edit(own, OWN + "rules/style.md", "Two.", "Source.")
    assert "both changed" in own.refuses("sync")
    before = own.snapshot()
    own.run("sync", "--conflicts", "skip")
    assert own.snapshot() == before

    synced(own, "sync", "--conflicts", policy)
    assert own.read(OWN + "rules/style.md") == RULE.replace("Two.", winner)


def test_a_fresh_clone_needs_no_state(own):
    shutil.rmtree(own / OWN / ".state")
    edit(own, ".cursor/rules/style.mdc", "Two.", "Deux.")
    synced(own)
    assert own.read(OWN + "rules/style.md") == RULE.replace("Two.", "Deux.")


def test_dry_run_target_and_kept_edits(own):
    edit(own, ".cursor/rules/style.mdc", "Two.", "Deux.")
    edit(own, ".claude/agents/reviewer.md", "Two.", "Zwei.")
    before = own.snapshot()
    assert len(own.json("sync", "--dry-run")["data"]["actions"]) == 2
    assert own.snapshot() == before

    own.run("sync", "agents/reviewer")
    assert "Zwei." in own.read(OWN + "agents/reviewer.md")
    own.run("keep", ".cursor/rules/style.mdc")
    own.run("sync")
    assert own.read(OWN + "rules/style.md") == RULE


def test_pull_merges_and_only_drops_edits_when_told(own):
    edit(own, ".cursor/rules/style.mdc", "One.", "Un.")
    edit(own, ".claude/agents/reviewer.md", "One.", "Eins.")
    edit(own, OWN + "rules/style.md", "Four.", "Vier.")
    own.run("apply")
    assert "Un." in own.read(".cursor/rules/style.mdc") and "Vier." in own.read(
        ".cursor/rules/style.mdc"
    )
    assert "Un." not in own.read(OWN + "rules/style.md")

    own.run("sync", "--pull", "rules/style", "--conflicts", "source")
    assert "Un." not in own.read(".cursor/rules/style.mdc")
    assert "Eins." in own.read(".claude/agents/reviewer.md")
    synced(own, "apply", "-f")


def test_what_is_set_for_one_tool_stays_with_it(own):
    text = (
        "---\ndescription: All\nglobs: [a]\nopenpackage:\n  cursor: {description: Mine}\n---\nX\n"
    )
    own.write({OWN + "rules/one.md": text}).run("install")
    edit(own, ".cursor/rules/one.mdc", "Mine", "Ours")
    synced(own)
    assert own.read(OWN + "rules/one.md") == text.replace("Mine", "Ours")

    edit(own, ".cursor/rules/style.mdc", "Two.", "Deux.")
    synced(own, "save", "--platform-specific")
    assert own.read(OWN + "rules/style.md") == RULE
    assert "Deux." in own.read(OWN + "rules/style.cursor.md")
    assert "Deux." in own.read(".cursor/rules/style.mdc")


def test_links_and_line_ends_of_the_source_stay(own):
    text = "---\r\nglobs: [a]\r\n---\r\nSee [it](../skills/lint/SKILL.md) first.\r\n\r\nEnd.\r\n"
    own.write({OWN + "rules/see.md": text}).run("install")
    edit(own, ".cursor/rules/see.mdc", "first", "soon")
    synced(own)
    assert own.read(OWN + "rules/see.md") == text.replace("first", "soon")


def test_a_copy_that_does_not_parse_stops_the_run(own):
    own.write({".codex/agents/reviewer.toml": 'name = "x\n'})
    assert ".codex/agents/reviewer.toml:1" in own.refuses("sync")


def test_a_package_outside_the_project_is_written_in_the_same_transaction(lab, ws):
    kit = lab.package("kit", {"rules/style.md": RULE})
    ws.run("install", kit, "--platforms", "claude,cursor")
    edit(ws, ".cursor/rules/style.mdc", "Two.", "Deux.")
    assert "outside the project" in ws.refuses("sync")
    assert kit.read("rules/style.md") == RULE

    synced(ws, "save", "kit")
    assert "Deux." in kit.read("rules/style.md") and "Deux." in ws.read(".claude/rules/style.md")
    ws.run("undo")
    assert kit.read("rules/style.md") == RULE and "Deux." not in ws.read(".claude/rules/style.md")


def test_a_remote_packages_edit_is_explained(lab, ws):
    kit = lab.package("kit", {"rules/style.md": RULE})
    kit.commit()
    ws.run("install", kit.url, "--platforms", "cursor")
    edit(ws, ".cursor/rules/style.mdc", "Two.", "Deux.")
    output = ws.run("sync").output
    assert "remote package" in output and "outfit keep" in output
    assert "Deux." in ws.read(".cursor/rules/style.mdc") and kit.read("rules/style.md") == RULE


@pytest.mark.parametrize(
    ("copy", "source"),
    [
        (".codex/skills/explain/SKILL.md", "commands/explain.md"),
        (".cursor/commands/explain.md", "commands/explain.md"),
        (".agents/skills/style/SKILL.md", "rules/style.md"),
        (".cursor/agents/reviewer.md", "agents/reviewer.md"),
    ],
)
def test_text_added_at_the_very_end(own, copy, source):
    own.write({copy: own.read(copy) + "\nThe end.\n"})
    synced(own)
    assert own.read(OWN + source) == CONTENT[source] + "\nThe end.\n"


def test_the_users_own_scope(lab, ws):
    lab.home.write({OWN + "agents/reviewer.md": AGENT})
    ws.run("install", "-g", "--platforms", "claude,codex")
    edit(lab.home, ".codex/agents/reviewer.toml", "Two.", "Zwei.")
    ws.run("sync", "-g")
    assert lab.home.read(OWN + "agents/reviewer.md") == AGENT.replace("Two.", "Zwei.")
    assert "Zwei." in lab.home.read(".claude/agents/reviewer.md")


def test_a_plugins_scripts_and_hooks_keep_their_root(ws):
    command = '"${CLAUDE_PLUGIN_ROOT}/check.sh" --fast'
    hooks = {"hooks": {"Stop": [{"hooks": [{"type": "command", "command": command}]}]}}
    ws.write(
        {
            "kit/.claude-plugin/plugin.json": {"name": "kit"},
            "kit/hooks/hooks.json": hooks,
            "kit/check.sh": "#!/bin/sh\nexit 0\n",
            "kit/commands/go.md": "Run ${CLAUDE_PLUGIN_ROOT}/check.sh now.\n",
        }
    )
    ws.run("install", "./kit", "--platforms", "claude,gemini")
    edit(ws, ".claude/settings.json", "--fast", "--slow")
    edit(ws, OWN + "plugins/kit/check.sh", "exit 0", "exit 1")
    edit(ws, ".claude/commands/go.md", "now", "soon")
    synced(ws)
    assert ws.read_json("kit/hooks/hooks.json") == json.loads(
        json.dumps(hooks).replace("fast", "slow")
    )
    assert ws.read("kit/check.sh") == "#!/bin/sh\nexit 1\n"
    assert ws.read("kit/commands/go.md") == "Run ${CLAUDE_PLUGIN_ROOT}/check.sh soon.\n"


def test_a_source_in_a_tools_own_form_becomes_universal_when_its_keys_change(own):
    own.write({OWN + "commands/t.toml": 'description = "Old"\nprompt = "Do {{args}}."\n'})
    own.run("install")
    edit(own, ".claude/commands/t.md", "Old", "New")
    synced(own)
    assert not own.has(OWN + "commands/t.toml")
    assert "Do $ARGUMENTS." in own.read(OWN + "commands/t.md")
    assert "New" in own.read(".gemini/commands/t.toml")


def test_an_edit_with_no_way_back_stays_and_is_explained(own):
    edit(own, ".agents/skills/style/SKILL.md", "*.c", "*.py")
    edit(own, ".codex/agents/reviewer.toml", "name =", "# mine\nname =")
    before = own.snapshot()
    assert own.run("sync").output.count("not pushed") == 2
    assert own.snapshot() == before
