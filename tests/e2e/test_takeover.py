"""Taking over a workspace that OpenPackage installed."""

import json

import pytest
from harness import skill
from opkg import INDEX, LOCK, MANIFEST, Installed, opkg_hash, respaced, section

RULE = "---\ndescription: Style\nglobs: ['**/*.ts']\n---\nOne.\n\nTwo.\n\nThree.\n\nFour.\n"
AGENT = "---\ndescription: Reviews\ntools: [read, grep]\n---\nReview well.\n"
TEXT = "Kit's first line.\n\nIts second.\n"
SERVERS = {"db": {"command": "db", "args": ["-y", "serve"]}, "a.b": {"url": "https://a.invalid/"}}
FILES = {
    "rules/style.md": RULE,
    "rules/always.md": "Always test.\n",
    "commands/ship.md": "---\ndescription: Ships\n---\nShip it.\n",
    "agents/reviewer.md": AGENT,
    "skills/lint/SKILL.md": skill("lint"),
    "skills/lint/run.sh": "#!/bin/sh\n",
    "skills/lint/logo.png": b"\x89PNG\0\xff\xe2\x82\xf0\x9f\x98!\xed\xa0\x80",
    "root/docs/guide.md": "Guide.\n",
    "AGENTS.md": TEXT,
    "mcp.jsonc": {"mcpServers": SERVERS},
}
SKILL = [name for name in FILES if name.startswith("skills/")]


@pytest.fixture
def kit(lab):
    return lab.package("kit", FILES)


def servers(**changes):
    return {"mcpServers": SERVERS | {"db": SERVERS["db"] | changes}}


def for_claude(ws, kit, platforms=("claude",), **options):
    """As after installing twice, which repeats `args` and the text of CLAUDE.md."""
    old = Installed(ws, kit, platforms, **options)
    old.copy(".claude", "rules/style.md", "rules/always.md", "commands/ship.md", *SKILL)
    agent = "---\ndescription: Reviews\ntools: Read, Grep\nname: reviewer\n---\n\nReview well.\n"
    old.put("agents/reviewer.md", ".claude/agents/reviewer.md", agent)
    old.put("root/docs/guide.md", "docs/guide.md")
    old.put("AGENTS.md", "AGENTS.md", section("kit", TEXT))
    old.put("AGENTS.md", "CLAUDE.md", f"{TEXT}\n{section('kit', TEXT)}")
    return old.merge("mcp.jsonc", ".mcp.json", servers(args=["-y", "serve"] * 2))


def from_git(ws, kit):
    commit = kit.commit()
    folder = f"~/.openpackage/cache/git/0123456789ab/{commit[:7]}"
    for_claude(ws, kit, dependency={"url": kit.url}, path=folder)
    return commit


def test_the_hash_is_the_documented_one():
    assert opkg_hash(b"gen\n") == "5b97494e50b0e0c9"


def test_the_result_is_that_of_a_fresh_install(lab, ws, kit):
    old = for_claude(ws, kit, ["claude", "codex", "cursor"])
    old.copy(".agents", *SKILL).copy(".cursor", *SKILL)
    old.put("commands/ship.md", ".codex/prompts/ship.md")
    old.put("rules/always.md", ".cursor/rules/always.mdc")
    fresh = lab.workspace("fresh")
    fresh.run("install", kit, "--platforms", "claude", "codex", "cursor")

    assert "taken over" in ws.run("install").output
    ours, theirs = ws.users_files(), fresh.users_files()
    assert ours.keys() == theirs.keys()
    assert {name for name in ours if ours[name] != theirs[name]} <= {".mcp.json", "AGENTS.md"}
    assert ws.read_json(".mcp.json") == fresh.read_json(".mcp.json")
    assert ws.holders("Its second.") == ["AGENTS.md"]
    assert ws.read("AGENTS.md").count("Its second.") == 1
    assert not ws.has(INDEX)

    settled = ws.snapshot()
    ws.run("install")
    ws.run("status", "--check")
    assert ws.snapshot() == settled


@pytest.mark.parametrize("command", ["install", "update", "uninstall kit"])
def test_undo_gives_the_old_workspace_back(ws, kit, command):
    for_claude(ws, kit)
    ws.write({LOCK: "lockfileVersion: 1\n"})
    ws.edit(".claude/rules/style.md", "Two.", "Mine.")
    before = ws.snapshot()
    ws.run(*command.split(), "--dry-run")
    assert ws.snapshot() == before
    ws.run(*command.split())
    assert not ws.has(INDEX) and not ws.has(LOCK)
    ws.run("undo")
    assert ws.snapshot() == before


def test_status_and_list_come_before_it(ws, kit):
    for_claude(ws, kit)
    before = ws.snapshot()
    [package] = ws.json("list", "--files")["data"]["packages"]
    assert package["name"] == "kit" and ".claude/skills/lint/run.sh" in package["files"]
    assert {"mcp/a.b", "mcp/db", "skills/lint"} <= set(package["items"])
    assert "not taken over" in ws.run("why", ".mcp.json").output
    assert "yet to take over" in ws.run("status", "--check", status=1).output
    assert ws.snapshot() == before


@pytest.mark.parametrize(
    "command", ["sync kit", "save", "import", "move rules/style x", "outdated"]
)
def test_what_needs_the_receipt_waits_for_it(ws, kit, command):
    for_claude(ws, kit)
    assert "outfit install" in ws.refuses(*command.split())


def test_an_edit_can_be_pushed_afterwards(ws, kit):
    for_claude(ws, kit)
    ws.edit(".claude/rules/style.md", "Two.", "Mine.")
    ws.run("install")
    ws.run("sync", "kit", "--push")
    assert kit.read("rules/style.md") == RULE.replace("Two.", "Mine.")


def test_uninstall_leaves_what_is_the_users(ws, kit):
    for_claude(ws, kit)
    ws.edit(".claude/commands/ship.md", "Ship it.", "Mine.")
    ws.edit(".mcp.json", '"mcpServers": {', '"mcpServers": { // mine\n"own": {"command": "x"},')
    ws.write({"CLAUDE.md": f"Above.\n\n{ws.read('CLAUDE.md')}\nBelow.\n"})
    ws.write({".claude/skills/lint/notes.md": "Mine.\n"})
    ws.run("uninstall", "kit")
    assert ws.holders("") == [
        ".claude/commands/ship.md",
        ".claude/skills/lint/notes.md",
        ".mcp.json",
        "AGENTS.md",
        "CLAUDE.md",
    ]
    assert ws.read("CLAUDE.md").split() == ["Above.", "Below."]
    assert "// mine" in ws.read(".mcp.json") and ws.holders("a.invalid") == []
    assert not ws.has("docs") and not ws.has(".claude/rules")


def test_uninstall_needs_no_source(ws, kit):
    for_claude(ws, kit)
    kit.path.rename(kit.path.with_name("gone"))
    ws.run("uninstall", "kit")
    assert ws.holders("") == [".mcp.json", "AGENTS.md", "CLAUDE.md"]
    assert ws.holders("Kit") == ws.holders("serve") == []


def test_uninstalling_one_item_converts_the_rest(ws, kit):
    for_claude(ws, kit)
    ws.run("uninstall", "skills/lint")
    assert not ws.has(".claude/skills") and "paths:" in ws.read(".claude/rules/style.md")


def test_an_edit_outlives_install_update_and_uninstall(ws, kit):
    commit = from_git(ws, kit)
    ws.edit(".claude/rules/style.md", "One.", "Mine.")
    kit.commit({"rules/style.md": RULE.replace("Four.", "Theirs.")})

    ws.run("install", "-y")
    assert commit in ws.read(".openpackage/outfit.lock")
    rule = ws.read(".claude/rules/style.md")
    assert "Mine." in rule and "paths:" in rule and "Four." in rule
    ws.run("update")
    assert ws.read(".claude/rules/style.md") == rule.replace("Four.", "Theirs.")
    ws.run("uninstall", "kit")
    assert ws.holders("Mine.") == [".claude/rules/style.md"]


def test_a_first_update_merges_from_the_old_commit(ws, kit):
    from_git(ws, kit)
    ws.edit(".claude/rules/style.md", "One.", "Mine.")
    ws.edit(".mcp.json", '"command": "db"', '"command": "my-db"')
    kit.commit({"rules/style.md": RULE.replace("Four.", "Theirs."), "mcp.jsonc": servers(args=[])})
    ws.run("update", "-y")
    assert ws.holders("Mine.") == ws.holders("Theirs.") == [".claude/rules/style.md"]
    server = ws.read_json(".mcp.json")["mcpServers"]["db"]
    assert server["command"] == "my-db" and not server.get("args")


def test_commands_still_need_a_yes(ws, kit):
    from_git(ws, kit)
    assert "wants to run" in ws.refuses("install")


def test_versions_are_kept_for_dependencies_too(lab, ws):
    def publish(name, version, manifest=""):
        header = f"name: {name}\nversion: {version}\n{manifest}"
        files = {"openpackage.yml": header, f"rules/{name}.md": f"{name} {version}\n"}
        return lab.folder(f"home/.openpackage/registry/{name}/{version}", files)

    needs = "dependencies:\n- name: leaf\n  version: ^1.0.0\n"
    for name, manifest, dependency in ("top", needs, {"version": "^1.0.0"}), ("leaf", "", False):
        package = publish(name, "1.0.0", manifest)
        publish(name, "1.1.0", manifest)
        old = Installed(ws, package, name=name, dependency=dependency, version="1.0.0")
        old.copy(".claude", f"rules/{name}.md")
    ws.run("install")
    assert len(ws.holders("1.0.0")) == 2
    ws.run("update")
    assert len(ws.holders("1.1.0")) == 2


def test_a_changed_folder_is_no_base_for_a_merge(ws, kit):
    for_claude(ws, kit)
    ws.edit(".claude/rules/style.md", "One.", "Mine.")
    kit.write({"rules/style.md": RULE.replace("One.", "Theirs."), "AGENTS.md": "New text.\n"})
    kit.write({"mcp.jsonc": servers(args=["new"])})
    assert ".claude/rules/style.md: your edit conflicts" in ws.refuses("install")
    ws.run("install", "--conflicts", "workspace")
    assert ws.holders("Mine.") and ws.holders("New text.") and not ws.holders("Its second.")
    assert ws.read_json(".mcp.json")["mcpServers"]["db"]["args"] == ["new"]


@pytest.mark.parametrize(
    ("platform", "source", "target", "word", "place"),
    [
        ("codex", "commands/ship.md", ".codex/prompts/ship.md", "Ship it.", "ship/SKILL.md"),
        ("opencode", "rules/always.md", ".opencode/rules/always.md", "test.", "AGENTS.md"),
        ("opencode", "rules/style.md", ".opencode/rules/style.md", "Two.", "style/SKILL.md"),
    ],
)
def test_an_edit_moves_to_where_the_tool_reads(ws, kit, platform, source, target, word, place):
    Installed(ws, kit, [platform]).put(source, target)
    ws.edit(target, word, "Mine.")
    assert "has moved" in ws.run("install").output
    [holder] = ws.holders("Mine.")
    assert holder.endswith(place) and not ws.holders(word)
    assert "was edited" in ws.run("status").output


def test_an_edited_header_is_converted(ws, kit):
    old = for_claude(ws, kit, ["claude", "codex"])
    toml = 'name = "reviewer"\ndeveloper_instructions = "Review well.\\n"\ndescription = "Reviews"'
    old.put("agents/reviewer.md", ".codex/agents/reviewer.toml", toml)
    ws.edit(".claude/rules/style.md", "*.ts", "*.go")
    ws.edit(".codex/agents/reviewer.toml", '"Reviews"', '"Mine"')
    ws.run("install")
    assert 'paths:\n  - "**/*.go"' in ws.read(".claude/rules/style.md")
    agent = ws.read(".codex/agents/reviewer.toml")
    assert '"Mine"' in agent and "read-only" in agent


def test_a_plugins_agent_gets_its_own_name_back(lab, ws):
    agent = "---\nname: kit-judge\ndescription: Judges\n---\nJudge well.\n"
    files = {".claude-plugin/plugin.json": {"name": "kit"}, "agents/judge.md": agent}
    path = ".claude/agents/judge.md"
    old = Installed(ws, lab.folder("kit", files))
    old.put("agents/judge.md", path, respaced(agent.replace("kit-", "")), sourceHash="0" * 16)
    ws.edit(path, "well", "hard")
    ws.run("install")
    assert ws.holders("Judge") == [".claude/agents/kit-judge.md"]
    assert ws.read(".claude/agents/kit-judge.md") == agent.replace("well", "hard")


def test_targets_are_trusted_over_the_keys_they_are_filed_under(ws, kit):
    old = Installed(ws, kit, ["claude", "codex"]).copy(".claude", "commands/ship.md")
    old.put("commands/ship.md", ".codex/prompts/ship.md", filed_under="rules/style.md")
    old.put("agents/reviewer.md", ".claude/agents/reviewer.md", filed_under="commands/ship.md")
    old.put("root/docs/guide.md", "docs/guide.md", filed_under="commands/ship.md")
    for path in ".codex/prompts/ship.md", ".claude/agents/reviewer.md", "docs/guide.md":
        ws.write({path: ws.read(path) + "Mine.\n"})
    ws.run("install")
    [skill_file] = [path for path in ws.holders("Mine.") if path.endswith("/ship/SKILL.md")]
    assert set(ws.holders("Mine.")) == {skill_file, ".claude/agents/reviewer.md", "docs/guide.md"}


def test_a_longer_name_is_no_prefix(lab, ws):
    kit = lab.package("kit", {"rules/style.md": "One.\n", "rules/code-style.md": "Two.\n"})
    old = Installed(ws, kit).copy(".claude", "rules/style.md")
    old.put("rules/code-style.md", ".claude/rules/code-style.md", filed_under="rules/style.md")
    before = ws.users_files()
    ws.run("install")
    assert ws.users_files() == before


def test_a_model_that_the_user_chose_stays(ws, kit):
    kit.write({"agents/reviewer.md": AGENT.replace("tools:", "model: sonnet\ntools:")})
    path = ".cursor/agents/reviewer.md"
    Installed(ws, kit, ["cursor"]).put("agents/reviewer.md", path)
    ws.edit(path, "sonnet", "my-model")
    ws.edit(path, "well", "hard")
    ws.run("install")
    assert ws.holders("my-model") == ws.holders("Review hard") == [path]


@pytest.mark.parametrize("real", [".claude", ".cursor"])
def test_folders_that_the_user_linked(ws, kit, real):
    ws.write({".claude/": "", ".cursor/": "", f"{real}/skills/": ""})
    (ws / (".cursor" if real == ".claude" else ".claude") / "skills").symlink_to(
        f"../{real}/skills"
    )
    Installed(ws, kit, ["claude", "cursor"]).copy(".claude", *SKILL).copy(".cursor", *SKILL)
    ws.edit(".cursor/skills/lint/SKILL.md", "well", "my way")
    ws.run("install")
    assert ws.read(".claude/skills/lint/SKILL.md") == skill("lint", "Do it my way.\n")


def test_what_conversion_would_lose_is_left_alone(ws, kit):
    for_claude(ws, kit, ["claude", "codex"]).put("commands/ship.md", ".codex/prompts/ship.md")
    paths = [".claude/rules/style.md", ".codex/prompts/ship.md"]
    for path in paths:
        ws.edit(path, "description:", "# Mine.\ndescription:")
    before = [ws.read(path) for path in paths]
    assert "copy it by hand" in ws.run("install").output
    assert [ws.read(path) for path in paths] == before


def test_copies_that_become_one_pool_their_edits(ws, kit):
    kit.write({"skills/lint/SKILL.md": skill("lint", "One.\n\nTwo.\n\nThree.\n")})
    for_claude(ws, kit, ["claude", "cursor"]).copy(".cursor", *SKILL)
    ws.edit(".claude/skills/lint/SKILL.md", "One.", "First.")
    ws.edit(".cursor/skills/lint/SKILL.md", "Three.", "Last.")
    ws.write({".cursor/skills/lint/run.sh": "#!/bin/mine\n", ".cursor/skills/lint/new.md": "New."})
    ws.run("install")
    assert ws.read(".claude/skills/lint/SKILL.md") == skill("lint", "First.\n\nTwo.\n\nLast.\n")
    assert ws.users_files()[".claude/skills/lint/run.sh"] == (b"#!/bin/mine\n", True)
    assert ws.has(".claude/skills/lint/new.md") and not ws.has(".cursor/skills")


def test_copies_that_disagree_both_stay(ws, kit):
    for_claude(ws, kit, ["claude", "cursor"]).copy(".cursor", *SKILL)
    ws.edit(".claude/skills/lint/SKILL.md", "well", "one way")
    ws.edit(".cursor/skills/lint/SKILL.md", "well", "another way")
    assert "copy it by hand" in ws.run("install").output
    assert ws.holders("one way") and ws.holders("another way")
    assert ws.has(".cursor/skills/lint/SKILL.md")


def test_an_edited_server_is_undoubled_and_converted(ws, kit):
    old = for_claude(ws, kit, ["claude", "opencode"])
    given = {"mcp": SERVERS}
    mine = {"mcp": servers(args=["-y", "serve"] * 3 + ["-v"], env={"KEY": "mine"})["mcpServers"]}
    old.merge("mcp.jsonc", ".opencode/opencode.json", given, mine)
    ws.run("install")
    server = ws.read_json(".opencode/opencode.json")["mcp"]["db"]
    assert server["command"] == ["db", "-y", "serve", "-v"]
    assert server["environment"] == {"KEY": "mine"} and ws.holders('"mine"') != [".mcp.json"]


def test_a_server_that_cannot_work_in_the_tool_goes(ws, kit):
    document = {"mcpServers": SERVERS | {"key": {"command": "x", "args": ["${env:KEY}"]}}}
    kit.write({"mcp.jsonc": document})
    Installed(ws, kit, ["warp", "junie"]).merge("mcp.jsonc", ".unread/mcp.json", document)
    assert "you edited" not in ws.run("install").output
    assert ws.read_json(".unread/mcp.json") == {"mcpServers": {}}


def test_servers_outside_their_list_are_moved_into_it(ws, kit):
    Installed(ws, kit).merge("mcp.jsonc", ".mcp.json", SERVERS)
    ws.run("install")
    assert list(ws.read_json(".mcp.json")) == ["mcpServers"]


def test_an_edited_section_is_kept_once(ws, kit):
    for_claude(ws, kit)
    ws.write({"CLAUDE.md": section("kit", TEXT.replace("Its second.", "Mine."))})
    ws.run("install")
    assert ws.holders("Mine.") == ws.holders("first line") == ["AGENTS.md"]
    assert "@AGENTS.md" in ws.read("CLAUDE.md") and not ws.holders("Its second.")


def test_edited_text_without_markers_is_the_users(ws, kit):
    Installed(ws, kit).put("AGENTS.md", "CLAUDE.md")
    ws.edit("CLAUDE.md", "Its second.", "Mine.")
    before = ws.read("CLAUDE.md")
    assert "edited copy" in ws.run("install").output
    ws.run("uninstall", "kit")
    assert ws.read("CLAUDE.md") == before


def test_a_split_skill_is_put_together_under_its_prefix(lab, ws, kit):
    for_claude(ws, kit)
    files = {"skills/lint/SKILL.md": skill("lint", "Other.\n"), "skills/lint/a/b.txt": "b\n"}
    other = Installed(ws, lab.package("other", files | {"rules/solo.md": "Solo.\n"}))
    other.put("skills/lint/SKILL.md", ".claude/skills/other-lint/SKILL.md")
    other.put("skills/lint/a/b.txt", ".claude/skills/lint/a/other-b.txt", filed_under="AGENTS.md")
    other.put("rules/solo.md", ".claude/rules/other-solo.md")
    ws.write({".claude/skills/lint/a/other-b.txt": "Mine.\n"})
    ws.run("install")
    assert ws.holders("Mine.") == [".claude/skills/other-lint/a/b.txt"]
    assert ws.holders("Solo.") == [".claude/rules/other-solo.md"]
    assert "name: other-lint" in ws.read(".claude/skills/other-lint/SKILL.md")
    assert not ws.has(".claude/skills/lint/a")


def test_a_selection_and_extra_tools_go_into_the_manifest(ws, kit):
    ws.write({MANIFEST: "name: project\nplatforms: [cursor]\ndependencies:\n"})
    Installed(ws, kit, ["claude"], installScope="subset").copy(".claude", *SKILL)
    ws.run("install")
    assert ws.holders("") == sorted(f".claude/{name}" for name in SKILL)
    ws.run("status", "--check")


def test_own_content_and_packages_that_the_manifest_dropped(lab, ws, kit):
    own = lab.folder("project/.openpackage", {"rules/own.md": "Own.\n"})
    old = Installed(ws, own, name="project", dependency=False, path="./.openpackage")
    old.copy(".claude", "rules/own.md")
    Installed(ws, kit, dependency=False).copy(".claude", *SKILL)
    own.write({"rules/own.md": "Newer.\n"})
    assert "- kit" in ws.run("install").output
    assert ws.holders("") == ws.holders("Newer.") == [".claude/rules/own.md"]


def test_a_folder_of_a_repository_under_another_name(lab, ws):
    repository = lab.folder("repository", {"tools/kit/rules/style.md": RULE})
    commit = repository.commit()
    ws.write(
        {MANIFEST: f"dependencies:\n- name: kit\n  url: {repository.url}\n  base: tools/kit\n"}
    )
    folder = f"~/.openpackage/cache/git/0123456789ab/{commit[:7]}/tools/kit"
    package = lab.folder("repository/tools/kit")
    old = Installed(ws, package, name="gh@a/b/tools/kit", dependency=False, path=folder)
    old.copy(".claude", "rules/style.md")
    ws.edit(".claude/rules/style.md", "Two.", "Mine.")
    ws.run("install")
    assert ws.holders("One.") == ws.holders("Mine.") == [".claude/rules/style.md"]


def test_an_old_index_has_neither_hashes_nor_single_files(ws, kit):
    Installed(ws, kit)
    files = {"rules/": [".cursor/rules/"], "commands/ship.md": [".cursor/commands/ship.md"]}
    ws.write(
        {
            INDEX: {"packages": {"kit": {"path": str(kit), "files": files}}},
            ".cursor/rules/style.mdc": respaced(RULE),
            ".cursor/rules/always.mdc": "Always test.\nMine.\n",
            ".cursor/rules/own.mdc": "Own.\n",
            ".cursor/commands/ship.md": FILES["commands/ship.md"],
        }
    )
    ws.run("uninstall", "kit")
    assert ws.holders("") == [".cursor/rules/always.mdc", ".cursor/rules/own.mdc"]


def test_a_checkout_with_other_line_ends_is_unedited(ws, kit):
    for_claude(ws, kit)
    for path in ws.holders("\n"):
        (ws / path).write_bytes((ws / path).read_bytes().replace(b"\n", b"\r\n"))
    ws.run("uninstall", "kit")
    assert ws.holders("") == [".mcp.json", "AGENTS.md", "CLAUDE.md"] and not ws.holders("Kit")


def test_keys_of_a_users_own_flow(lab, ws):
    flow = {"from": "tool.json", "to": ".tool/settings.json", "merge": "deep"}
    ws.write(
        {
            ".openpackage/platforms.jsonc": {
                "tool": {"name": "T", "rootDir": ".tool", "export": [flow]}
            }
        }
    )
    given = {"lint": {"paths": ["a", "b"], "level": 1}}
    merged = {"mine": 1, "lint": {"paths": ["own", "a", "b", "a", "b"], "level": 1}}
    old = Installed(ws, lab.package("kit", {"tool.json": given}), ["tool"])
    old.merge("tool.json", ".tool/settings.json", given, merged)
    ws.run("install")
    assert ws.read_json(".tool/settings.json")["lint"]["paths"] == ["own", "a", "b"]
    ws.run("uninstall", "kit")
    assert ws.read_json(".tool/settings.json") == {"mine": 1, "lint": {"paths": ["own"]}}


def test_the_home_folder(lab, ws, kit):
    old = Installed(lab.home, kit).copy(".claude", "rules/style.md")
    old.put("AGENTS.md", "CLAUDE.md").merge("mcp.jsonc", ".claude.json", servers())
    lab.home.edit(".claude/rules/style.md", "Two.", "Mine.")
    ws.run("install", "-g")
    assert lab.home.holders("Its second.") == [".claude/CLAUDE.md"]
    assert lab.home.holders("Mine.") == lab.home.holders("One.") == [".claude/rules/style.md"]


def test_openpackage_is_run_again_later(ws, kit):
    for_claude(ws, kit)
    ws.run("install")
    for_claude(ws, kit, dependency=False)
    ws.run("uninstall", "kit")
    assert ws.holders("") == [".mcp.json", "AGENTS.md", "CLAUDE.md"] and not ws.holders("Kit")


@pytest.mark.parametrize("target", ["../outside", "/outside", "~/outside", ".git/config", MANIFEST])
def test_targets_that_no_package_may_write_are_refused(ws, kit, target):
    Installed(ws, kit)
    ws.write({INDEX: f"packages:\n  kit:\n    files:\n      a: [{json.dumps(target)}]\n"})
    assert f"{INDEX}:4: {target}" in ws.refuses("uninstall", "kit")


@pytest.mark.parametrize("text", ["packages: [a", "packages: [a]", "packages: {kit: 1}", "a: b"])
def test_an_unreadable_index_stops_the_run(ws, kit, text):
    for_claude(ws, kit)
    ws.write({INDEX: text})
    assert INDEX in ws.refuses("install")
