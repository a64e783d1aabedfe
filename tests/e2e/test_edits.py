"""Local edits: they are seen, shown, kept, merged, and never lost."""

import os
import shutil

import pytest
from harness import five_lines, skill

SKILL = ".claude/skills/s/SKILL.md"
SOURCE = "skills/s/SKILL.md"
SETTINGS = ".claude/settings.json"


def server(**fields):
    return {"mcpServers": {"db": {"command": "db", "args": ["-v"], **fields}}}


def hooks(*commands):
    groups = [{"hooks": [{"type": "command", "command": command}]} for command in commands]
    return {"hooks": {"Stop": groups}}


def commands(ws):
    return [group["hooks"][0]["command"] for group in ws.read_json(SETTINGS)["hooks"]["Stop"]]


@pytest.fixture
def kit(lab, ws):
    files = {SOURCE: skill("s", five_lines()), "AGENTS.md": five_lines(), "mcp.jsonc": server()}
    package = lab.package("kit", files)
    ws.write({"CLAUDE.md": "# Mine\n"})
    ws.run("install", package)
    return package


def test_an_edit_fails_the_check_until_it_is_kept(ws, kit):
    ws.run("status", "--check")
    ws.edit(SKILL, "one", "mine")
    said = ws.run("status", "--check", status=1).output
    assert SKILL in said and "outfit keep" in said and "modified" in said
    assert "Keeping your edit" in ws.run("keep", "SKILL.md", cwd=".claude/skills/s").stdout
    ws.run("status", "--check")
    assert "no new edit" in ws.run("keep", SKILL).stdout
    ws.edit(SKILL, "two", "more")
    ws.run("status", "--check", status=1)


def test_a_kept_edit_is_still_merged_and_stays_kept(ws, kit):
    ws.edit(SKILL, "one", "mine")
    ws.edit("CLAUDE.md", "one", "mine")
    ws.edit(".mcp.json", '"-v"', '"-q"')
    ws.run("keep", "kit")
    kit.write({SOURCE: skill("s", five_lines(last="new")), "AGENTS.md": five_lines(last="new")})
    kit.write({"mcp.jsonc": server(command="db2")})
    assert "merged" in ws.run("update").output
    assert five_lines("mine", "new") in ws.read(SKILL) and five_lines("mine", "new") in ws.read(
        "CLAUDE.md"
    )
    merged = ws.read_json(".mcp.json")["mcpServers"]["db"]
    assert (merged["command"], merged["args"]) == ("db2", ["-q"])
    ws.run("status", "--check")
    assert ws.json("update")["data"]["changed"] is False


def test_keep_can_be_tried_and_undone_and_needs_a_file_of_outfits(ws, kit):
    ws.edit(SKILL, "one", "mine")
    before = ws.snapshot()
    assert ws.json("keep", SKILL, "--dry-run")["data"]["kept"][0]["path"] == SKILL
    assert ws.snapshot() == before
    ws.run("keep", SKILL)
    ws.run("undo")
    assert ws.snapshot() == before
    assert "wrote nothing at README.md" in ws.refuses("keep", "README.md")
    ws.write({".mcp.json": "{"})
    assert ".mcp.json:1" in ws.refuses("keep", ".mcp.json")


def test_a_missing_output_is_restored_unless_its_deletion_is_kept(ws, kit):
    installed = ws.snapshot()
    ws.write({SKILL: None, "CLAUDE.md": "# Mine\n", ".mcp.json": None})
    assert "missing" in ws.run("status", "--check", status=1).output
    ws.run("install")
    assert ws.snapshot() == installed
    ws.write({SKILL: None})
    ws.run("keep", SKILL)
    kit.write({SOURCE: skill("s", five_lines(last="new"))})
    ws.run("install")
    assert not ws.has(SKILL)
    ws.run("status", "--check")
    ws.run("install", "--force")
    assert "new" in ws.read(SKILL)


def test_an_edit_of_the_same_size_and_time_is_seen(ws, kit):
    before = (ws / SKILL).stat()
    ws.edit(SKILL, "one", "uno")
    os.utime(ws / SKILL, ns=(before.st_atime_ns, before.st_mtime_ns))
    ws.run("status", "--check", status=1)


@pytest.mark.parametrize("state", ["kept", "deleted"])
def test_diff_shows_edits_of_files_sections_and_entries(ws, kit, state):
    assert "No local edits" in ws.run("diff").stdout
    ws.edit(SKILL, "one", "mine")
    ws.edit("CLAUDE.md", "two", "deux")
    ws.edit(".mcp.json", '"-v"', '"-q"')
    if state == "deleted":
        shutil.rmtree(ws / ".openpackage/.state")
    diff = ws.run("diff").stdout
    assert f"--- a/{SKILL}" in diff and "-one\n+mine\n" in diff and "-two\n+deux\n" in diff
    assert ".mcp.json (mcpServers.db)" in diff and '"-q"' in diff
    only = ws.json("diff", "CLAUDE.md")["data"]
    assert [edit["address"] for edit in only["edits"]] == ["kit"] and "mine" not in only["diff"]


def test_why_names_package_source_and_conversion(ws, lab):
    ws.run("install", lab.package("kit", {"rules/c.md": "Be brief.\n"}), "--platforms", "cursor")
    said = ws.run("why", ".cursor/rules/c.mdc").stdout
    assert "kit 1.0.0" in said and "rules/c.md" in said and "conversion" in said
    ws.write({".cursor/rules/c.mdc": "mine\n"})
    (claim,) = ws.json("why", ws / ".cursor")["data"]["claims"]
    assert (claim["source"], claim["platforms"], claim["state"]) == (
        "rules/c.md",
        "cursor",
        "modified",
    )
    assert "wrote nothing" in ws.refuses("why", "../elsewhere")


@pytest.mark.parametrize(
    ("policy", "present", "absent"),
    [
        ("workspace", ["mine", "new"], ["theirs", "<<<<<<<"]),
        ("source", ["theirs", "new"], ["mine", "<<<<<<<"]),
        ("markers", ["<<<<<<< workspace\nmine\n=======\ntheirs\n>>>>>>> package", "new"], []),
    ],
)
@pytest.mark.parametrize("name", [SKILL, "CLAUDE.md"])
def test_a_conflict_stops_the_run_until_it_is_decided(ws, kit, name, policy, present, absent):
    ws.edit(name, "one", "mine")
    kit.write(
        {SOURCE: skill("s", five_lines("theirs", "new")), "AGENTS.md": five_lines("theirs", "new")}
    )
    said = ws.refuses("update")
    assert name in said and "--conflicts" in said
    ws.run("update", "--conflicts", policy)
    assert all(word in ws.read(name) for word in present)
    assert not any(word in ws.read(name) for word in absent)
    assert ws.json("update")["data"]["changed"] is False


def test_a_conflict_in_a_config_entry_never_leaves_markers(ws, kit):
    ws.edit(".mcp.json", '"-v"', '"-q"')
    kit.write({"mcp.jsonc": server(args=["-x"], command="db2")})
    ws.edit(SKILL, "one", "mine")
    kit.write({SOURCE: skill("s", five_lines(last="new"))})
    said = ws.refuses("update")
    assert ".mcp.json (mcpServers.db)" in said and "merged" not in said
    ws.run("update", "--conflicts", "markers")
    merged = ws.read_json(".mcp.json")["mcpServers"]["db"]
    assert (merged["command"], merged["args"]) == ("db2", ["-q"])


def test_a_comment_inside_an_entry_outlives_its_update(ws, kit):
    ws.edit(".mcp.json", '"args"', '/* verbose */ "args"')
    kit.write({"mcp.jsonc": server(command="db2")})
    ws.run("update")
    assert "db2" in ws.read(".mcp.json") and "/* verbose */" in ws.read(".mcp.json")


def test_a_config_file_merges_by_key_where_lines_collide(ws, kit):
    name = "skills/s/config.json"
    kit.write({name: '{"a": 1, "b": 1}\n'})
    ws.run("update")
    ws.write({f".claude/{name}": '{"a": 2, "b": 1}\n'})
    kit.write({name: '{"a": 1, "b": 3}\n'})
    ws.run("update")
    assert ws.read(f".claude/{name}") == '{"a": 2, "b": 3}\n'


def test_binary_files_arrive_intact_and_conflict_whole(ws, kit):
    kit.write({"skills/s/a.bin": b"\0\xff\xfe\r\n"})
    ws.run("update")
    assert (ws / ".claude/skills/s/a.bin").read_bytes() == b"\0\xff\xfe\r\n"
    ws.write({".claude/skills/s/a.bin": b"\0mine"})
    kit.write({"skills/s/a.bin": b"\0theirs"})
    ws.refuses("update")
    ws.run("update", "--conflicts", "markers")
    assert ws.read(".claude/skills/s/a.bin") == "\0mine"


def test_without_git_an_edit_is_a_conflict_and_not_lost(ws, kit):
    ws.edit(SKILL, "one", "mine")
    kit.write({SOURCE: skill("s", five_lines(last="new"))})
    assert SKILL in ws.refuses("update", env={"PATH": "/nonexistent"})


def test_force_restores_edits_and_can_be_undone(ws, kit):
    installed = ws.snapshot()
    ws.edit(SKILL, "one", "mine")
    ws.edit(".mcp.json", '"-v"', '"-q"')
    edited = ws.snapshot()
    assert "kept your edit" in ws.run("install").output
    ws.run("install", kit)
    assert ws.snapshot() == edited
    ws.run("install", "--force")
    assert ws.snapshot() == installed
    ws.run("undo")
    assert ws.snapshot() == edited


def test_update_and_uninstall_keep_edited_and_added_files(ws, kit):
    kit.write({"skills/s/ref/a.md": "a\n", "skills/s/ref/b.md": "b\n"})
    ws.run("update")
    added = ".claude/skills/s/mine.txt"
    ws.write({added: "mine\n", ".claude/skills/s/ref/b.md": "edited\n"})
    ws.edit("CLAUDE.md", "one", "mine")
    kit.write({"skills/s/ref/a.md": None, "skills/s/ref/b.md": None})
    assert "ref/b.md" in ws.run("update").output
    assert not ws.has(".claude/skills/s/ref/a.md")
    said = ws.run("uninstall", "kit").output
    assert added in said and "CLAUDE.md (section kit)" in said
    left = {name for name, found in ws.users_files().items() if found}
    assert left == {added, ".claude/skills/s/ref/b.md", "CLAUDE.md"}
    assert five_lines("mine") in ws.read("CLAUDE.md")


def test_a_file_that_both_sides_add_to_a_skill_is_a_conflict_and_no_rename(ws, kit):
    ws.write({".claude/skills/s/notes.md": "mine\n"})
    kit.write({"skills/s/notes.md": "theirs\n"})
    assert "notes.md" in ws.refuses("update")
    ws.run("update", "--conflicts", "workspace")
    assert ws.read(".claude/skills/s/notes.md") == "mine\n"
    assert os.listdir(ws / ".claude/skills") == ["s"]


def test_modes_merge_like_any_other_change(ws, kit):
    script = ws / ".claude/skills/s/go.sh"
    kit.write({"skills/s/go.sh": "echo 1\n"})
    ws.run("update")
    script.chmod(0o600)
    (kit / "skills/s/go.sh").chmod(0o755)
    ws.run("update")
    assert script.stat().st_mode & 0o777 == 0o700
    script.chmod(0o600)
    kit.write({"skills/s/go.sh": "echo 2\n"})
    ws.run("update")
    assert script.stat().st_mode & 0o777 == 0o600 and script.read_text() == "echo 2\n"


def test_hooks_are_appended_once_and_updated_in_their_place(ws, lab):
    ws.write({SETTINGS: hooks("echo mine")})
    before = ws.users_files()
    package = lab.package("kit", {"hooks/hooks.json": hooks("lint --all", "notify")})
    ws.run("install", package)
    settings = ws.read_json(SETTINGS)
    settings["hooks"]["Stop"] += hooks("echo later")["hooks"]["Stop"]
    ws.write({SETTINGS: settings})
    package.write({"hooks/hooks.json": hooks("check", "notify")})
    ws.run("update")
    assert commands(ws) == ["echo mine", "check", "notify", "echo later"]
    ws.run("uninstall", "kit")
    assert commands(ws) == ["echo mine", "echo later"]
    assert set(ws.users_files()) == set(before)


def test_an_edited_hook_is_not_added_again_and_a_deleted_one_is(ws, lab):
    ws.write({SETTINGS: hooks("echo mine")})
    ws.run("install", lab.package("kit", {"hooks/hooks.json": hooks("lint --all")}))
    ws.edit(SETTINGS, "lint --all", "lint --all -q")
    ws.run("install")
    assert commands(ws) == ["echo mine", "lint --all -q"]
    assert "modified" in ws.run("status", "--check", status=1).output
    ws.run("install", "--force")
    assert commands(ws) == ["echo mine", "lint --all"]
    ws.write({SETTINGS: hooks("echo mine")})
    ws.run("install")
    assert commands(ws) == ["echo mine", "lint --all"]


def test_a_hook_of_the_users_is_never_taken_for_an_edited_one(ws, lab):
    ws.write({SETTINGS: {}})
    ws.run("install", lab.package("kit", {"hooks/hooks.json": hooks("lint --all --strict")}))
    ws.write({SETTINGS: hooks("say 'the build is over'")})
    ws.run("install", "--force")
    assert commands(ws) == ["say 'the build is over'", "lint --all --strict"]


def test_a_deleted_hook_comes_back_beside_an_unrelated_one(ws, lab):
    ws.write({SETTINGS: {}}).run("install", lab.package("kit", {"hooks/hooks.json": hooks("lint")}))
    ws.write({SETTINGS: hooks("say hi")}).run("install")
    assert commands(ws) == ["say hi", "lint"]
    ws.write({SETTINGS: hooks("say hi", "notify", "lint --with 'many more words'")}).run("install")
    assert commands(ws) == ["say hi", "notify", "lint --with 'many more words'"]
    ws.write({SETTINGS: hooks("say hi", "check")}).run("keep", SETTINGS)
    ws.run("install")
    assert commands(ws) == ["say hi", "check"]


def test_a_config_that_does_not_parse_is_one_finding_and_no_edit_to_keep(ws, kit):
    findings = ws.write({".mcp.json": "{"}).json("status", "--check", status=1)["data"]["findings"]
    assert len(findings) == 1 and findings[0]["problem"].startswith(".mcp.json:1:")
    assert findings[0]["fix"].startswith("correct that")


def test_the_fixes_of_a_user_scope_check_work_as_printed(lab, ws, kit):
    ws.run("install", "-g", kit, "--platforms", "claude")
    lab.home.write({SKILL: "mine\n"})
    fix = ws.json("status", "-g", "--check", status=1)["data"]["findings"][0]["fix"]
    assert fix.endswith("outfit install -g --force")
    ws.run(*fix.split()[1:4])
    ws.run("status", "-g", "--check")


def test_an_edit_follows_its_file_to_a_new_place_and_a_new_name(lab, kit):
    ws = lab.workspace("moving")
    first, renamed = f".cursor/{SOURCE}", ".claude/skills/kit-s/SKILL.md"
    ws.run("install", kit, "--platforms", "cursor")
    ws.edit(first, "five", "mine")
    ws.run("keep", first)
    assert f"moved from {first}" in ws.run("install", kit, "--platforms", "claude").output
    assert five_lines(last="mine") in ws.read(SKILL) and not ws.has(first)
    ws.write({f".agents/{SOURCE}": skill("s")}).run("install", kit, "--platforms", "codex")
    assert "name: kit-s" in ws.read(renamed) and not ws.has(SKILL)
    ws.run("status", "--check")
    kit.write({SOURCE: skill("s", five_lines("new"))})
    ws.run("update")
    assert five_lines("new", "mine") in ws.read(renamed)


def test_an_edit_that_cannot_follow_its_file_stays(lab, kit):
    ws = lab.workspace("moving")
    ws.run("install", kit, "--platforms", "cursor")
    ws.edit(f".cursor/{SOURCE}", "five", "mine")
    ws.run(
        "install", kit.write({SOURCE: skill("s", five_lines(last="new"))}), "--platforms", "claude"
    )
    assert "mine" in ws.read(f".cursor/{SOURCE}") and "new" in ws.read(SKILL)


def test_a_damaged_merge_base_is_not_used(ws, kit):
    for pack in (ws / ".openpackage/.state").glob("*/cache-pack-*"):
        pack.write_bytes(pack.read_bytes().replace(b"one", b"uno"))
    ws.edit(SKILL, "one", "uno")
    kit.write({SOURCE: skill("s", five_lines(last="new"))})
    assert SKILL in ws.refuses("update")


def test_old_merge_bases_are_pruned_and_live_ones_stay(ws, kit):
    for round in range(32):
        kit.write({"skills/s/log.md": f"round {round}\n"})
        ws.run("update")
    stored = b"".join(p.read_bytes() for p in (ws / ".openpackage/.state").glob("*/cache-pack-*"))
    assert b"round 3\n" not in stored and b"round 25\n" in stored
    assert stored.count(b"name: s\n") == 1 and b"# Mine" not in stored
    ws.edit(SKILL, "one", "mine")
    kit.write({SOURCE: skill("s", five_lines(last="new"))})
    ws.run("update")
    assert five_lines("mine", "new") in ws.read(SKILL)


def test_a_file_that_a_power_cut_emptied_is_no_edit(ws, kit):
    installed = ws.snapshot()
    written = (ws / SKILL).stat()
    ws.write({SKILL: ""})
    os.utime(ws / SKILL, ns=(written.st_atime_ns, written.st_mtime_ns))
    ws.run("install")
    assert ws.read(SKILL) == ""

    with open("/proc/sys/kernel/random/boot_id", "rb") as file:
        boot = file.read().strip()
    for path in (ws / ".openpackage/.state").rglob("*"):
        if path.is_file() and boot in path.read_bytes():
            path.write_bytes(path.read_bytes().replace(boot, boot[::-1]))
    ws.run("install")
    assert ws.snapshot() == installed


def test_update_can_show_its_text_first(ws, kit):
    kit.write({SOURCE: skill("s", five_lines(last="new"))})
    assert "-five\n+new\n" in ws.run("update", "--diff", "--dry-run").stdout
    assert "five" in ws.read(SKILL)
