"""Which files of a source are items, in every layout."""

import os

import pytest
from harness import hooks, skill

AGENT = "---\nname: {0}\ndescription: Reviews.\n---\nYou are {0}.\n"
SERVER = {"url": "https://mcp.example.invalid/"}
MARKET = ".claude-plugin/marketplace.json"
PLUGIN = ".claude-plugin/plugin.json"


def market(*entries, **more):
    return {"name": "market", "plugins": list(entries), **more}


def items(ws):
    """What Claude Code was given, as item ids."""
    top = ws / ".claude"
    found = {f"skills/{path.parent.name}" for path in top.glob("skills/*/SKILL.md")}
    for kind in ("rules", "commands", "agents"):
        found |= {str(p.relative_to(top).with_suffix("")) for p in top.glob(f"{kind}/**/*.md")}
    if ws.has(".mcp.json"):
        found |= {f"mcp/{name}" for name in ws.read_json(".mcp.json")["mcpServers"]}
    return found


@pytest.fixture
def ws(ws):
    return ws.write({".claude/": None})


LAYOUTS = {
    "openpackage": (
        {
            "openpackage.yml": "name: kit\n",
            "rules/a.md": "A\n",
            "rules/README.md": "About\n",
            "commands/git/commit.md": "Commit\n",
            "skills/s/SKILL.md": skill("s"),
            "mcp.jsonc": {"mcpServers": {"plain": SERVER}},
            ".mcp.json": {"mcpServers": {"dotted": SERVER}},
            "packages/child/rules/b.md": "B\n",
        },
        {"rules/a", "commands/git/commit", "skills/s", "mcp/dotted"},
    ),
    "plugin with path fields": (
        {
            PLUGIN: {"name": "p", "agents": ["./agents", "./more/b.md"], "skills": "./extra"},
            ".codex-plugin/plugin.json": {"name": "p", "skills": "./skills/", "hooks": {}},
            "agents/a.md": AGENT.format("a"),
            "more/b.md": AGENT.format("b"),
            "more/unlisted.md": AGENT.format("unlisted"),
            "extra/s/SKILL.md": skill("s"),
            "extra/s/agents/helper.md": AGENT.format("helper"),
            ".mcp.json": {"bare": SERVER},
            ".claude/commands/release.md": "For contributors\n",
        },
        {"agents/a", "agents/b", "skills/s", "mcp/bare"},
    ),
    "inline servers": ({PLUGIN: {"name": "p", "mcpServers": {"db": SERVER}}}, {"mcp/db"}),
    "one skill": ({"SKILL.md": skill("lone"), "agents/x.md": AGENT.format("x")}, {"skills/lone"}),
    "skills at the top": (
        {"a/SKILL.md": skill("a"), "b/skill.md": skill("b"), "template/SKILL.md": skill("t")},
        {"skills/a", "skills/b"},
    ),
    "skills in groups": (
        {
            "skills/.curated/a/SKILL.md": skill("a"),
            "skills/web/b/SKILL.md": skill("b"),
            "skills/web/b/inner/SKILL.md": skill("inner"),
            ".github/skills/own/SKILL.md": skill("own"),
        },
        {"skills/a", "skills/b"},
    ),
    "skills of one name": (
        {"skills/js/lint/SKILL.md": skill("lint"), "skills/py/lint/SKILL.md": skill("lint")},
        {"skills/lint", "skills/py-lint"},
    ),
    "agents of one name": (
        {"agents/a.md": AGENT.format("same"), "agents/b.md": AGENT.format("same")},
        {"agents/same", "agents/b"},
    ),
    "cursor rules": ({"a.mdc": "---\nglobs: **/*.c\n---\nA\n", "notes.md": "N\n"}, {"rules/a"}),
    "copilot files": (
        {
            "instructions/c.instructions.md": "---\napplyTo: '*.c'\n---\nC\n",
            "instructions/install.md": "How to install\n",
            "prompts/p.prompt.md": "P\n",
            "agents/a.agent.md": AGENT.format("a"),
            "docs/README.instructions.md": "Decoy\n",
        },
        {"rules/c", "commands/p", "agents/a"},
    ),
    "dot folders": (
        {
            ".cursor/rules/a.mdc": "---\ndescription:\nalwaysApply: true\n---\nA\n",
            ".claude/skills/s/SKILL.md": skill("s"),
            ".agents/skills/s/SKILL.md": skill("s"),
        },
        {"rules/a", "skills/s"},
    ),
    "apm": (
        {
            "apm.yml": "name: a\nversion: 1.0.0\ndependencies:\n  mcp:\n"
            "    - {name: db, registry: false, transport: http, url: 'https://db.invalid/'}\n",
            ".apm/instructions/c.instructions.md": "---\napplyTo: '*.c'\n---\nC\n",
            ".apm/prompts/p.prompt.md": "P\n",
            ".apm/skills/s/SKILL.md": skill("s"),
        },
        {"rules/c", "commands/p", "skills/s", "mcp/db"},
    ),
    "gemini extension": (
        {
            "gemini-extension.json": {"name": "g", "mcpServers": {"db": SERVER}},
            "commands/git/commit.toml": 'description = "C"\nprompt = "Commit {{args}}"\n',
        },
        {"commands/git/commit", "mcp/db"},
    ),
    "other letter case": (
        {"OpenPackage.yml": "name: kit\n", "Rules/a.MD": "A\n"},
        {"rules/a"},
    ),
}


@pytest.mark.parametrize("remote", [False, True], ids=["folder", "git"])
@pytest.mark.parametrize("layout", LAYOUTS)
def test_layout(lab, ws, layout, remote):
    files, expected = LAYOUTS[layout]
    source = lab.folder("source", files)
    if remote:
        source.commit()
    ws.run("install", source.url if remote else source, "-y")
    assert items(ws) == expected


def test_a_contributor_guide_is_content_only_beside_openpackage_yml(lab, ws):
    files = {"rules/a.md": "A\n", "AGENTS.md": "Guide\n", "root/docs/x.txt": "X\n"}
    ws.run("install", lab.folder("plugin", {PLUGIN: {"name": "p"}, **files}))
    assert set(ws.users_files()) == {".claude", ".claude/rules", ".claude/rules/a.md"}
    ws.run("install", lab.package("kit", files))
    assert ws.read("docs/x.txt") == "X\n"
    assert any("Guide" in path.read_text() for path in ws.path.glob("*.md"))


def test_a_variant_displaces_the_plain_file_for_its_tool(lab, ws):
    files = {"rules/a.md": "Plain\n", "rules/a.claude.md": "Special\n", "rules/v1.2.md": "Dot\n"}
    ws.run("install", lab.package("kit", files), "--platforms", "claude,cursor")
    assert items(ws) == {"rules/a", "rules/v1.2"}
    assert "Special" in ws.read(".claude/rules/a.md")
    assert "Plain" in ws.read(".cursor/rules/a.mdc")


def test_each_tool_gets_the_hook_file_that_was_written_for_it(lab, ws):
    for_cursor = {"version": 1, "hooks": {"sessionStart": [{"command": "echo for-cursor"}]}}
    files = {
        "hooks/hooks.json": hooks("echo for-claude", "SessionStart"),
        "hooks/hooks-cursor.json": for_cursor,
    }
    source = lab.folder("p", {PLUGIN: {"name": "p"}, **files})
    ws.run("install", source, "--platforms", "claude,cursor")
    assert "for-claude" in ws.read(".claude/settings.json")
    assert "for-cursor" not in ws.read(".claude/settings.json")
    assert "for-cursor" in ws.read(".cursor/hooks.json")
    assert "for-claude" not in ws.read(".cursor/hooks.json")


def test_support_files_leave_out_secrets(lab, ws):
    files = {
        "hooks/hooks.json": hooks("${CLAUDE_PLUGIN_ROOT}/bin/go", "SessionStart"),
        "bin/go": "#!/bin/sh\n",
    }
    ws.run("install", lab.folder("p", {PLUGIN: {"name": "p"}, ".env": "KEY=1\n", **files}))
    assert os.access(ws / ".openpackage/plugins/p/bin/go", os.X_OK)
    assert not ws.has(".openpackage/plugins/p/.env")


def test_one_broken_item_is_named_and_skipped(lab, ws):
    source = lab.package("kit", {"rules/a.md": "A\n", "commands/bad.toml": "prompt = \n"})
    assert "bad.toml" in ws.run("install", source).output
    assert items(ws) == {"rules/a"}


def test_a_path_field_cannot_leave_the_plugin(lab, ws):
    lab.folder("outside", {"secret.md": "Secret\n"})
    source = lab.folder("p", {PLUGIN: {"name": "p", "commands": "../outside"}, "rules/a.md": "A\n"})
    assert "outside the plugin" in ws.run("install", source).output
    assert items(ws) == {"rules/a"}


KIT = {
    PLUGIN: {"name": "kit"},
    "agents/file-name.md": AGENT.format("declared"),
    "commands/git/commit.md": "Commit\n",
    "skills/a/SKILL.md": skill("a"),
    "skills/b/SKILL.md": skill("b"),
}


@pytest.mark.parametrize(
    ("flags", "expected"),
    [
        (["--skills", "a"], {"skills/a"}),
        (["--commands", "*"], {"commands/git/commit"}),
        (["--agents", "file-name"], {"agents/declared"}),
        (["--agents", "declared"], {"agents/declared"}),
    ],
)
def test_selection(lab, ws, flags, expected):
    ws.run("install", lab.folder("kit", KIT), *flags)
    assert items(ws) == expected


def test_a_selection_that_matches_nothing_suggests_a_name(lab, ws):
    assert "file-name?" in ws.refuses("install", lab.folder("kit", KIT), "--agents", "file-nmae")


@pytest.mark.parametrize("remote", [False, True], ids=["folder", "git"])
def test_paths_to_items_add_up_in_their_package(lab, ws, remote):
    source = lab.folder("kit", KIT)
    source.commit()
    for path in ("skills/a/SKILL.md", "agents/file-name.md"):
        ws.run("install", f"{source.url}#path={path}" if remote else source / path)
    assert items(ws) == {"skills/a", "agents/declared"}
    assert ws.read(".openpackage/openpackage.yml").count("- name:") == 1


def test_single_items_and_folders_without_a_manifest(lab, ws):
    source = lab.folder(
        "loose",
        {"agents/a.md": AGENT.format("a"), "commands/c.md": "C\n", "commands/d.md": "D\n"},
    )
    ws.run("install", source / "agents")
    ws.run("install", source / "commands/c.md")
    assert items(ws) == {"agents/a", "commands/c"}
    assert "name: loose-agents" in ws.read(".openpackage/openpackage.yml")


def test_own_content_follows_every_change(ws):
    ws.write({".openpackage/rules/a.md": "A\n"}).run("install")
    ws.run("install")
    ws.write({".openpackage/commands/c.md": "C\n", ".openpackage/rules/a.md": "B\n"}).run("install")
    assert items(ws) == {"rules/a", "commands/c"}
    assert ws.read(".claude/rules/a.md") == "B\n"


def test_a_flow_of_the_users_makes_own_content_of_any_file(ws):
    flows = {"claude": {"flows": [{"from": "*.txt", "to": ".claude/*.txt"}]}}
    ws.write({".openpackage/platforms.jsonc": flows, ".openpackage/a.txt": "A\n"}).run("install")
    ws.run("install")
    ws.write({".openpackage/b.txt": "B\n"}).run("install")
    assert (ws.read(".claude/a.txt"), ws.read(".claude/b.txt")) == ("A\n", "B\n")


TWO = {
    MARKET: market(
        {"name": "one", "source": "./", "strict": False, "skills": ["./skills/a"]},
        {"name": "two", "source": "./", "skills": ["./skills/b"]},
        {"name": "bare", "source": "./p"},
        renames={"old": "bare"},
    ),
    "skills/a/SKILL.md": skill("a"),
    "skills/b/SKILL.md": skill("b"),
    "p/commands/c.md": "C\n",
    "mcp.json": {"mcpServers": {"decoy": SERVER}},
}


@pytest.mark.parametrize(
    ("flags", "expected"),
    [
        (["--plugins", "one"], {"skills/a"}),
        (["--plugins", "two"], {"skills/b"}),
        (["--plugins", "old"], {"commands/c"}),
        (["--plugins", "*"], {"skills/a", "skills/b", "commands/c"}),
        (["--skills", "b"], {"skills/b"}),
        (["--commands", "c"], {"commands/c"}),
    ],
)
@pytest.mark.parametrize("remote", [False, True], ids=["folder", "git"])
def test_marketplace(lab, ws, flags, expected, remote):
    source = lab.folder("market", TWO)
    source.commit()
    ws.run("install", source.url if remote else source, *flags)
    assert items(ws) == expected
    before = ws.snapshot()
    ws.run("install", source.url if remote else source, *flags, "--offline")
    assert ws.snapshot() == before


def test_a_choice_without_a_terminal_lists_the_names(lab, ws):
    output = ws.refuses("install", lab.folder("market", TWO))
    assert "one, two, bare" in output
    assert "--plugins" in output


def test_a_changed_entry_is_noticed(lab, ws):
    source = lab.folder("market", TWO)
    ws.run("install", source, "--plugins", "one")
    ws.run("install")
    source.write({MARKET: market({"name": "one", "source": "./", "skills": ["./skills/b"]})})
    ws.run("install")
    assert items(ws) == {"skills/b"}


@pytest.mark.parametrize(
    ("file", "entry", "more"),
    [
        (".cursor-plugin/marketplace.json", "p", {"metadata": {"pluginRoot": "./plugins"}}),
        (".agents/plugins/marketplace.json", {"source": "local", "path": "./plugins/p"}, {}),
        (".github/plugin/marketplace.json", "plugins/p", {}),
    ],
)
def test_other_tools_marketplaces(lab, ws, file, entry, more):
    files = {file: market({"name": "p", "source": entry}, **more), "plugins/p/rules/a.md": "A\n"}
    ws.run("install", lab.folder("market", files))
    assert items(ws) == {"rules/a"}


@pytest.mark.parametrize("by_path", [False, True])
def test_a_plugin_that_lists_files_from_the_top_of_its_repository(lab, ws, by_path):
    lists = {"agents": ["./agents/a.md"], "skills": ["./skills/s/"]}
    files = {
        ".github/plugin/marketplace.json": market({"name": "p", "source": "plugins/p"}),
        "plugins/p/plugin.json": {"name": "p", "extensions": {"com.github.awesome-copilot": lists}},
        "agents/a.agent.md": AGENT.format("a"),
        "agents/other.agent.md": AGENT.format("other"),
        "skills/s/SKILL.md": skill("s"),
    }
    source = lab.folder("market", files)
    ws.run("install", *([source / "plugins/p"] if by_path else [source, "--plugins", "p"]))
    assert items(ws) == {"agents/a", "skills/s"}


def test_a_remote_entry_is_pinned_by_its_own_commit(lab, ws):
    far = lab.folder("far", {"sub/a/SKILL.md": skill("a", "Old\n"), "sub/b/SKILL.md": skill("b")})
    pinned = far.commit()
    far.commit({"sub/a/SKILL.md": skill("a", "New\n")})
    where = {"source": "git-subdir", "url": far.url, "path": "sub", "ref": "main", "sha": pinned}
    source = lab.folder("market", {MARKET: market({"name": "p", "source": where, "skills": "./a"})})
    ws.run("install", source)
    assert f"p revision {pinned}" in ws.read(".openpackage/outfit.lock")
    source.write({MARKET: None})
    ws.write({".claude/skills/a/SKILL.md": None}).run("install")
    assert items(ws) == {"skills/a"}
    assert "Old" in ws.read(".claude/skills/a/SKILL.md")


@pytest.mark.parametrize(
    ("where", "reason"),
    [
        ({"source": "command", "command": "touch ran"}, "running a command"),
        ("../elsewhere", "outside the marketplace"),
        ({"source": "archive", "url": "/elsewhere.zip"}, "on this machine"),
    ],
)
def test_refused_entries(lab, ws, where, reason):
    lab.folder("elsewhere", {"rules/a.md": "A\n"})
    source = lab.folder("market", {MARKET: market({"name": "p", "source": where})})
    assert reason in ws.refuses("install", source, "--plugins", "p")


def test_a_plugin_brings_the_plugins_that_it_needs(lab, ws):
    files = {
        MARKET: market({"name": "a", "source": "./a"}, {"name": "b", "source": "./b"}),
        f"a/{PLUGIN}": {"name": "a", "dependencies": ["b"]},
        "a/rules/a.md": "A\n",
        "b/rules/b.md": "B\n",
    }
    source = lab.folder("market", files)
    source.commit()
    ws.run("install", source.url, "--plugins", "a")
    assert items(ws) == {"rules/a", "rules/b"}


def test_a_gemini_context_file_brings_what_it_imports(lab, ws):
    files = {
        "gemini-extension.json": {"name": "g"},
        "GEMINI.md": "@./more.md\n",
        "more.md": "Deep\n",
    }
    ws.run("install", lab.folder("g", files), "--platforms", "gemini")
    assert "Deep" in ws.read("GEMINI.md")
