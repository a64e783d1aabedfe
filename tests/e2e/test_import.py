"""`outfit import` of hand-kept tool folders."""

import os

import pytest
import tomllib
from harness import skill

TOKEN = "ghp_" + "q7Rk2Vx9" * 5
CURSOR_RULE = "---\ndescription: \nglobs: *.c,*.h\nalwaysApply: false\n---\nUse tabs.\n"
CLAUDE_RULE = '---\npaths:\n  - "*.c"\n  - "*.h"\n---\n\nUse tabs.\n'
AGENT = "---\nname: reviewer\ndescription: Reviews\ntools: Read, Grep\ncolor: red\n---\nReview.\n"
HOOK = {"matcher": "Bash", "hooks": [{"type": "command", "command": "./guard.sh"}]}
CLAUDE = {
    ".claude/rules/style.md": CLAUDE_RULE,
    ".claude/commands/git/ship.md": "Ship $ARGUMENTS\r\n",
    ".claude/agents/reviewer.md": AGENT,
    ".claude/skills/lint/SKILL.md": skill("lint"),
    ".claude/skills/lint/run.sh": "#!/bin/sh\n",
    ".claude/skills/lint/logo.png": b"\x00\xff\xfe\r\n",
    ".claude/settings.json": {"model": "opus", "hooks": {"PreToolUse": [HOOK]}},
    ".mcp.json": '{ // mine\n"mcpServers": {"db": {"type": "stdio", "command": "db", "env": {}}}}',
}


def imports(ws, *args):
    """Imports, and checks that it is settled: neither import nor install finds more to do."""
    output = ws.run("import", *args).output
    after = ws.snapshot()
    again = [word for word in args if word in ("-g", "-y")]
    ws.run("import", *again)
    assert ws.snapshot() == after
    ws.run("install", *again)
    assert ws.snapshot() == after
    ws.run("status", "--check", *again)
    return output


def unchanged(ws, before):
    now = ws.snapshot()
    return {name: now.get(name, "gone") for name in before} == before


def test_the_tool_it_came_from_keeps_every_byte_and_the_others_gain(ws):
    before = ws.write(CLAUDE).snapshot()
    imports(ws, "--platforms", "gemini", "codex")

    assert unchanged(ws, before)
    assert ws.read(".openpackage/agents/reviewer.md") == AGENT
    assert "Ship {{args}}" in tomllib.loads(ws.read(".gemini/commands/git/ship.toml"))["prompt"]
    assert tomllib.loads(ws.read(".codex/config.toml"))["mcp_servers"]["db"]["command"] == "db"
    assert "guard.sh" in ws.read(".codex/hooks.json")
    assert (ws / ".agents/skills/lint/logo.png").read_bytes() == b"\x00\xff\xfe\r\n"
    assert os.access(ws / ".agents/skills/lint/run.sh", os.X_OK)


def test_dry_run_previews_and_undo_reverses(ws):
    before = ws.write(CLAUDE | {"CLAUDE.md": "Be brief.\n", ".codex/": ""}).snapshot()
    preview = ws.json("import", "--dry-run")["data"]
    assert ws.snapshot() == before and not ws.has(".openpackage")

    assert ws.json("import")["data"]["files"] == preview["files"]
    ws.run("undo")
    assert ws.users_files() == before
    assert not ws.has(".openpackage/skills")


def test_what_was_taken_in_follows_its_source(ws):
    imports(ws.write(CLAUDE))
    ws.write(
        {
            ".openpackage/agents/reviewer.md": AGENT.replace("Review.", "Review twice."),
            ".openpackage/commands/git/ship.md": None,
            ".openpackage/hooks/hooks.json": None,
            ".openpackage/skills/lint/SKILL.md": None,
        }
    )
    ws.run("install")

    assert "Review twice." in ws.read(".claude/agents/reviewer.md")
    assert not ws.has(".claude/commands/git/ship.md") and not ws.has(".claude/skills/lint")
    assert "guard.sh" not in ws.read(".claude/settings.json")


@pytest.mark.parametrize(
    "path, text",
    [
        (".cursor/rules/a.mdc", CURSOR_RULE),
        (".cursor/rules/a.mdc", '---\ndescription: "Note: be brief"\n---\nBrief.\n'),
        (".cursor/rules/a.mdc", "\ufeff---\r\nglobs: **/*\r\nodd: 1\r\n---\r\nText\r\n"),
        (".github/instructions/a.instructions.md", '---\napplyTo: "a/**,b/**"\n---\nText\n'),
        (".github/prompts/a.prompt.md", "---\nmode: agent\n---\nDo ${input:x}\n"),
        (".gemini/commands/a.toml", "# mine\nprompt = 'Do {{args}}'\n"),
        (".opencode/commands/a.md", "---\ndescription: Does\nsubtask: true\n---\nDo $1\n"),
        (".codex/agents/a.toml", 'name="a"\ndescription="d"\ndeveloper_instructions="Do"\n'),
        (".claude/skills/a/SKILL.md", "---\ndescription: Use for: audits\n---\nText\n"),
        (".windsurf/rules/a.md", "---\ntrigger: glob\nglobs: '*.c'\n---\nText\n"),
    ],
)
def test_a_round_trip_to_the_same_tool_changes_nothing(ws, path, text):
    before = ws.write({path: text}).snapshot()
    assert [copy["from"] for copy in ws.json("import", "--dry-run")["data"]["imported"]] != []
    imports(ws)
    assert unchanged(ws, before)
    # Copilot takes a command as a skill, which is no match for the prompt file.
    assert ws.users_files() == before or path.endswith(".prompt.md")


def test_a_scope_reaches_the_other_tools(ws):
    ws.write(
        {".github/instructions/a.instructions.md": '\ufeff---\napplyTo: "a/**,b/**"\n---\nT\n'}
    )
    imports(ws, "--platforms", "claude")
    rule = ws.read(".claude/rules/a.md")
    assert "paths:" in rule and rule.count("- ") == 2 and "applyTo" not in rule


def test_copies_that_say_the_same_are_merged(ws):
    ws.write({".claude/rules/style.md": CLAUDE_RULE, ".cursor/rules/style.mdc": CURSOR_RULE})
    before = ws.snapshot()
    assert "1 copy that says the same" in imports(ws)
    assert len(os.listdir(ws / ".openpackage/rules")) == 1
    assert unchanged(ws, before)


def test_copies_that_differ_are_shown_and_kept_as_variants(ws):
    ws.write(
        {
            ".claude/rules/style.md": CLAUDE_RULE,
            ".cursor/rules/style.mdc": CURSOR_RULE.replace("tabs", "spaces"),
            ".claude/skills/lint/SKILL.md": skill("lint"),
            ".cursor/skills/lint/SKILL.md": skill("lint", "Otherwise.\n"),
            ".mcp.json": {"mcpServers": {"db": {"command": "db"}}},
            ".cursor/mcp.json": {"mcpServers": {"db": {"command": "db", "args": ["-r"]}}},
        }
    )
    before = ws.snapshot()
    output = imports(ws)
    assert unchanged(ws, before)
    assert all(name in output for name in ("rules/style", "skills/lint", "mcp/db"))

    # The variants alone bring each tool's copy back.
    ws.write({name: None for name, content in before.items() if content is not None})
    ws.run("install")
    assert "spaces" in ws.read(".cursor/rules/style.mdc")
    assert "tabs" in ws.read(".claude/rules/style.md")
    assert "Otherwise" in ws.read(".cursor/skills/lint/SKILL.md")
    assert ws.read_json(".cursor/mcp.json")["mcpServers"]["db"]["args"] == ["-r"]
    assert "args" not in ws.read_json(".mcp.json")["mcpServers"]["db"]


def test_a_tool_with_two_different_copies_keeps_both(ws):
    files = {f"{top}/skills/a/SKILL.md": skill("a", top) for top in (".agents", ".codex")}
    before = ws.write(files).snapshot()
    imports(ws)
    assert ws.users_files() == before


def test_the_same_text_with_another_scope_differs(ws):
    ws.write({".claude/rules/style.md": "Use tabs.\n", ".cursor/rules/style.mdc": CURSOR_RULE})
    assert [c["differs"] for c in ws.json("import")["data"]["imported"]] == [False, True]


def test_a_rule_that_reaches_its_tool_through_agents_md_is_not_doubled(ws):
    ws.write({".cursor/rules/a.mdc": "---\nalwaysApply: true\n---\nBe brief.\n", ".codex/": ""})
    assert "moved" in imports(ws)
    assert "Be brief." in ws.read("AGENTS.md")
    assert not ws.has(".cursor/rules/a.mdc")


def test_an_original_stays_where_moving_it_would_lose_something(ws):
    path = ".github/instructions/a.instructions.md"
    rule = "---\napplyTo: '*.c'\nexcludeAgent: code-review\n---\nText\n"
    imports(ws.write({path: rule}), "--platforms", "claude")
    assert ws.read(path) == rule and ws.has(".claude/rules/a.md")


def test_what_outfit_installed_is_not_imported(lab, ws):
    kit = lab.package(
        "kit",
        {
            "skills/kit/SKILL.md": skill("kit"),
            "AGENTS.md": "Of the kit.\n",
            "mcp.jsonc": {"mcpServers": {"kit": {"command": "kit"}}},
            "hooks/hooks.json": {"hooks": {"PreToolUse": [HOOK]}},
        },
    )
    ws.write({"CLAUDE.md": "Mine.\n"}).run("install", kit)
    imports(ws)

    assert sorted(os.listdir(ws / ".openpackage")) == [
        ".state", "AGENTS.md", "openpackage.yml", "outfit.lock", "outfit.receipt",
    ]  # fmt: skip
    assert ws.read(".openpackage/AGENTS.md") == "Mine.\n"
    assert ws.read("CLAUDE.md").count("Of the kit.") == 1


def test_a_later_import_adds_to_own_content(ws):
    ws.write(
        {
            ".openpackage/mcp.json": '{\n  // first\n  "one": {"command": "one"}\n}\n',
            ".openpackage/AGENTS.md": "First.\n",
            ".codex/": "",
            ".claude/": "",
        }
    ).run("install")
    servers = ws.read_json(".mcp.json")
    servers["mcpServers"]["two"] = {"command": "two"}
    ws.write({".mcp.json": servers, "AGENTS.md": ws.read("AGENTS.md") + "\nSecond.\n"})
    imports(ws)

    assert "// first" in ws.read(".openpackage/mcp.json")
    assert sorted(tomllib.loads(ws.read(".codex/config.toml"))["mcp_servers"]) == ["one", "two"]
    assert ws.read(".openpackage/AGENTS.md") == "First.\n\nSecond.\n"
    assert ws.read("AGENTS.md").count("Second.") == 1


def test_own_content_that_was_renamed_around_a_copy_gets_its_name_back(ws):
    ws.write({".openpackage/rules/a.md": "Ours.\n", ".claude/rules/a.md": "Mine.\n"}).run("install")
    assert len(os.listdir(ws / ".claude/rules")) == 2
    imports(ws)
    assert os.listdir(ws / ".claude/rules") == ["a.md"]
    assert ws.read(".claude/rules/a.md") == ws.read(".openpackage/rules/a.claude.md") == "Mine.\n"


def claude_reads(ws):
    text = ws.read("CLAUDE.md") if ws.has("CLAUDE.md") else "@AGENTS.md"
    return text + (ws.read("AGENTS.md") if "@AGENTS.md" in text else "")


@pytest.mark.parametrize(
    "files, for_claude, for_others",
    [
        ({"CLAUDE.md": "Alpha\n@~/more.md\n"}, ["Alpha", "\n@~/more.md"], ["Alpha"]),
        ({"AGENTS.md": "Alpha\n"}, ["Alpha"], ["Alpha"]),
        ({"AGENTS.md": "Alpha\n", "CLAUDE.md": "\ufeffAlpha\r\n"}, ["Alpha"], ["Alpha"]),
        ({"AGENTS.md": "Alpha\n", "CLAUDE.md": "Beta\n"}, ["Beta"], ["Alpha"]),
        ({"AGENTS.md": "Alpha\n", "CLAUDE.md": "Alpha\n\nBeta\n"}, ["Alpha", "Beta"], ["Alpha"]),
        ({"AGENTS.md": "Alpha\n", "CLAUDE.md": "@AGENTS.md\nBeta\n"}, ["Alpha", "Beta"], ["Alpha"]),
        ({"CLAUDE.md": "Alpha\n", ".cursorrules": "Alpha\n"}, ["Alpha"], ["Alpha"]),
        ({"CLAUDE.md": "Alpha\n", ".cursor/rules/a.mdc": "---\nalwaysApply: true\n---\nAlpha\n"},
         ["Alpha"], ["Alpha"]),
        ({"CLAUDE.md": "Alpha\n", ".github/copilot-instructions.md": "Alpha\n"},
         ["Alpha"], ["Alpha"]),
    ],
)  # fmt: skip
def test_root_text_is_neither_lost_nor_doubled(ws, files, for_claude, for_others):
    imports(ws.write(files), "--platforms", "claude", "codex", "opencode", "gemini")

    for word in {"Alpha", "Beta", *for_claude}:
        assert claude_reads(ws).count(word) == (word in for_claude)
    for name in ("AGENTS.md", "GEMINI.md"):
        assert [word for word in ("Alpha", "Beta") if word in ws.read(name)] == for_others
        assert ws.read(name).count("Alpha") == 1
    # No other file, and no list in OpenCode's config, leads to the text again.
    holders = {name for name, file in ws.users_files().items() if file and b"Alpha" in file[0]}
    assert holders <= {"AGENTS.md", "CLAUDE.md", "GEMINI.md"}
    assert not ws.has("opencode.json")


def test_a_claude_md_that_imports_agents_md_is_not_touched(ws):
    imports(ws.write({"AGENTS.md": "Alpha\n", "CLAUDE.md": "@AGENTS.md\n\nBeta\n"}))
    assert ws.read("CLAUDE.md") == "@AGENTS.md\n\nBeta\n"


@pytest.mark.parametrize("link, real", [("CLAUDE.md", "AGENTS.md"), ("AGENTS.md", "CLAUDE.md")])
def test_linked_root_files_stay_linked(ws, link, real):
    ws.write({real: "Alpha\n", ".codex/": ""})
    (ws / link).symlink_to(real)
    imports(ws)
    assert (ws / link).is_symlink()
    assert ws.read(link).count("Alpha") == 1
    assert ws.read(".openpackage/AGENTS.md") == "Alpha\n"


def test_a_root_file_with_no_variant_stays(ws):
    ws.write({"AGENTS.md": "Alpha\n", ".github/copilot-instructions.md": "Beta\n"})
    assert "stays as it is" in imports(ws)
    assert ws.read(".github/copilot-instructions.md") == "Beta\n"


def test_a_text_past_a_tools_cap_stays(ws):
    text = "A long line of instructions.\n" * 1200
    assert "32768" in imports(ws.write({"AGENTS.md": text, ".codex/": ""}))
    assert ws.read("AGENTS.md") == text


@pytest.mark.parametrize(
    "server, variable",
    [
        ({"command": "gh", "env": {"GITHUB_TOKEN": TOKEN}}, "GITHUB_TOKEN"),
        ({"command": "gh", "env": {"DB_PASSWORD": "hunter2"}}, "DB_PASSWORD"),
        ({"command": "gh", "env": {"DB_PASSWORD": "$hunter2-123456789"}}, "DB_PASSWORD"),
        ({"command": "gh", "env": {"API_KEY_PROD": "hunter2" * 3}}, "API_KEY_PROD"),
        ({"command": "gh", "args": ["ghp_hunter2abcdefghijklmnop"]}, "HUB_TOKEN"),
        ({"command": "gh", "args": ["--api-key", "hunter2"]}, "HUB_API_KEY"),
        ({"command": "gh", "args": ["--token=hunter2"]}, "HUB_TOKEN"),
        ({"command": "gh", "args": ["--header", "Authorization: Bearer hunter2"]}, "HUB_TOKEN"),
        ({"command": "gh", "args": ["postgres://me:hunter2@db.invalid/x"]}, "HUB_PASSWORD"),
        ({"url": "https://a.invalid", "headers": {"Authorization": "Bearer hunter2"}}, "HUB_TOKEN"),
        ({"url": "https://a.invalid/?v=1&apiKey=hunter2"}, "HUB_APIKEY"),
        ({"url": f"https://a.invalid/{TOKEN}/mcp"}, "HUB_TOKEN"),
    ],
)  # fmt: skip
def test_a_secret_stays_where_it_is_and_becomes_a_reference(ws, server, variable):
    before = ws.write({".mcp.json": {"mcpServers": {"hub": server}}}).snapshot()
    output = imports(ws, "--platforms", "cursor")

    assert f"set {variable}" in output
    assert unchanged(ws, before)
    assert f"${{{variable}}}" in ws.read(".openpackage/mcp.jsonc")
    assert f"${{env:{variable}}}" in ws.read(".cursor/mcp.json")
    others = [
        file[0].decode() for name, file in ws.snapshot().items() if file and name not in before
    ]
    assert not any(TOKEN in text or "hunter2" in text for text in [output, *others])


def test_what_is_no_secret_is_copied(ws):
    env = {"TOKEN": "${TOKEN}", "MAX_TOKENS": "4096", "KEY_FILE": "/etc/key", "AUTH": "oauth"}
    server = {"command": "db", "args": ["--port", "5432", "postgres://db.invalid/x"], "env": env}
    assert "secret" not in imports(ws.write({".mcp.json": {"mcpServers": {"db": server}}}))
    assert ws.read_json(".openpackage/mcp.jsonc")["mcpServers"]["db"] == server


def test_a_secret_outlives_a_change_to_its_server(ws):
    servers = {name: {"command": name, "env": {"API_KEY": name * 3}} for name in ("one", "two")}
    imports(ws.write({".mcp.json": {"mcpServers": servers}}))
    own = ws.read_json(".openpackage/mcp.jsonc")
    assert own["mcpServers"]["two"]["env"] == {"API_KEY": "${TWO_API_KEY}"}

    own["mcpServers"]["one"]["args"] = ["-v"]
    ws.write({".openpackage/mcp.jsonc": own}).run("install")
    assert ws.read_json(".mcp.json")["mcpServers"]["one"] == servers["one"] | {"args": ["-v"]}


def test_a_secret_is_not_pushed_back_into_own_content(ws):
    imports(
        ws.write({".mcp.json": {"mcpServers": {"a": {"command": "a", "env": {"A_KEY": TOKEN}}}}})
    )
    ws.run("sync", "--push", status=None)
    assert TOKEN not in ws.read(".openpackage/mcp.jsonc") and TOKEN in ws.read(".mcp.json")


def test_no_second_entry_hides_one_that_holds_a_secret(ws):
    servers = {
        "hub": {"type": "local", "command": ["hub"], "environment": {"TOKEN": "hunter2"}},
        "db": {"type": "local", "command": ["db"]},
    }
    imports(ws.write({"opencode.jsonc": {"mcp": servers}}), "--platforms", "claude")

    assert ws.read_json("opencode.jsonc")["mcp"] == {"hub": servers["hub"]}
    assert list(ws.read_json(".opencode/opencode.json")["mcp"]) == ["db"]
    assert ws.read_json(".mcp.json")["mcpServers"]["hub"]["env"] == {"TOKEN": "${TOKEN}"}


def test_a_hook_with_a_secret_is_left(ws):
    hook = {"hooks": [{"type": "command", "command": f"notify {TOKEN}"}]}
    before = ws.write({".claude/settings.json": {"hooks": {"Stop": [hook]}}}).snapshot()
    assert "holds a secret" in imports(ws)
    assert ws.snapshot() == before


def test_each_tool_keeps_its_own_form_of_a_hook(ws):
    stop = {"hooks": [{"type": "command", "command": '"$CLAUDE_PROJECT_DIR"/done.sh'}]}
    ws.write(
        {
            ".claude/settings.json": {"hooks": {"Stop": [stop]}},
            ".cursor/hooks.json": {"version": 1, "hooks": {"stop": [{"command": "./done.sh"}]}},
        }
    )
    before = ws.snapshot()
    imports(ws, "--platforms", "codex")
    assert unchanged(ws, before)
    assert len(ws.read_json(".codex/hooks.json")["hooks"]["Stop"]) == 1


def test_permissions_are_shared_only_on_request(ws):
    rules = {"permissions": {"allow": ["Bash(ls:*)"], "deny": ["Read(secrets/**)"]}}
    before = ws.write({".claude/settings.json": rules, ".cursor/": ""}).snapshot()
    assert imports(ws) == "There is nothing to import.\n"

    imports(ws, "--permissions")
    assert unchanged(ws, before)
    assert ws.read_json(".cursor/cli.json")["permissions"]["deny"] == ["Read(secrets/**)"]


def test_an_ignore_list_is_shared(ws):
    imports(ws.write({".cursorignore": "# private\n*.key\n", ".cursor/": "", ".gemini/": ""}))
    assert ws.read(".cursorignore").count("*.key") == 1
    assert "*.key" in ws.read(".geminiignore")


def test_user_scope(lab):
    home = lab.home.write(
        {
            ".claude/CLAUDE.md": "Be brief.\n",
            ".claude/skills/lint/SKILL.md": skill("lint"),
            ".claude.json": {"theme": "dark", "mcpServers": {"db": {"command": "db"}}},
            ".codex/": "",
        }
    )
    imports(home, "-g")
    assert home.read(".claude/CLAUDE.md").count("Be brief.") == 1
    assert home.read(".codex/AGENTS.md").count("Be brief.") == 1
    assert home.has(".agents/skills/lint/SKILL.md")
    assert "mcp_servers.db" in home.read(".codex/config.toml")


def test_a_users_own_import_flow(ws):
    rename = [{"$rename": {"files": "globs"}}]
    platform = {
        "name": "Acme",
        "rootDir": ".acme",
        "export": [{"from": "rules/**/*.md", "to": ".acme/notes/**/*.md"}],
        "import": [{"from": ".acme/notes/**/*.md", "to": "rules/**/*.md", "map": rename}],
    }
    note = "---\nfiles: '*.c'\n---\nText\n"
    ws.write({".openpackage/platforms.jsonc": {"acme": platform}, ".acme/notes/a.md": note})
    imports(ws, "--platforms", "claude")
    assert "*.c" in ws.read(".claude/rules/a.md")
    assert ws.read(".acme/notes/a.md") == note


def test_a_broken_item_is_named_and_left(ws):
    ws.write({".claude/rules/empty.md": "", ".claude/rules/good.md": "Text\n"})
    assert ".claude/rules/empty.md" in imports(ws)
    assert ws.has(".claude/rules/empty.md") and ws.has(".openpackage/rules/good.md")


def test_an_entry_that_cannot_be_read_is_named_with_its_cause(ws):
    before = ws.write({".mcp.json": {"mcpServers": {"db": {"args": []}}}}).snapshot()
    output = imports(ws)
    assert ".mcp.json:3" in output and "neither a command nor a url" in output
    assert ws.snapshot() == before


def test_a_broken_config_stops_the_import(ws):
    ws.write(CLAUDE | {".mcp.json": '{"mcpServers":{"x":'})
    assert ".mcp.json:1" in ws.refuses("import")


def test_nothing_is_read_through_a_link_that_leaves_the_project(lab, ws):
    outside = lab.folder("outside", {"SKILL.md": skill("far"), "key": "private"})
    ws.write({".claude/skills/near/SKILL.md": skill("near"), ".claude/rules/": ""})
    (ws / ".claude/skills/far").symlink_to(outside)
    (ws / ".claude/skills/near/key").symlink_to(outside / "key")
    (ws / ".claude/rules/key.md").symlink_to(outside / "key")
    (ws / ".claude/rules/loop").symlink_to("..")
    before = ws.snapshot()
    assert "leads out of the project" in imports(ws)
    assert ws.snapshot() == before


def test_json_names_each_copy(ws):
    data = ws.write({".claude/rules/a.md": "Text\n"}).json("import")["data"]
    assert data["imported"] == (
        [
            {
                "item": "rules/a",
                "from": ".claude/rules/a.md",
                "to": ".openpackage/rules/a.md",
                "merged": False,
                "differs": False,
            }
        ]
    )
