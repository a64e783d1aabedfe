"""Several clones of one project, with the generated files committed or ignored."""

import shutil

import pytest
from harness import Folder, five_lines, skill

MANIFEST = ".openpackage/openpackage.yml"
RECEIPT = ".openpackage/outfit.receipt"
OWN_RULE = ".openpackage/rules/x.md"
SOURCE = "skills/s/SKILL.md"
SKILL = f".claude/{SOURCE}"
HOOK = {"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "lint"}]}]}}


@pytest.fixture
def upstream(lab):
    package = lab.package(
        "kit",
        {
            SOURCE: skill("s", five_lines()),
            "skills/s/old.md": "old\n",
            "agents/a.md": "---\nname: a\ndescription: Helps.\n---\nHelp.\n",
            "AGENTS.md": five_lines(),
            "mcp.jsonc": {"mcpServers": {"db": {"command": "db"}}},
            "hooks/hooks.json": HOOK,
        },
    )
    package.commit()
    return package


def start(ws, upstream, habit):
    ws.commit({"CLAUDE.md": "# Ours", ".mcp.json": "{ }", ".gitignore": "build/"})
    ws.original = ws.users_files()
    ws.write({MANIFEST: f"gitignore: {str(habit == 'ignored').lower()}\n", OWN_RULE: five_lines()})
    ws.run("install", upstream.url, "-y")
    ws.commit()
    return ws


@pytest.fixture(params=["committed", "ignored"])
def team(request, ws, upstream):
    return start(ws, upstream, request.param)


@pytest.fixture
def committing(ws, upstream):
    return start(ws, upstream, "committed")


@pytest.fixture
def ignoring(ws, upstream):
    return start(ws, upstream, "ignored")


def settles(clone):
    """`install` leaves git with nothing to commit, and the check with nothing to say."""
    clone.run("install", "--frozen")
    assert clone.git("status", "--porcelain") == ""
    clone.run("status", "--check")
    return clone


def move_on(team, upstream):
    upstream.commit({SOURCE: skill("s", five_lines(last="new")), "skills/s/old.md": None})
    upstream.commit({"AGENTS.md": five_lines(last="new")})
    team.run("update")
    team.commit()


def test_a_fresh_clone_passes_the_check_and_installs_the_same_bytes(team, upstream):
    upstream.commit({SOURCE: skill("s", "Moved on.\n")})
    clone = team.clone("clone")
    clone.run("status", "--check")
    assert settles(clone).snapshot() == team.snapshot()


def test_a_fresh_clone_uninstalls_byte_for_byte(team):
    clone = settles(team.clone("clone"))
    clone.write({OWN_RULE: None}).run("install")
    clone.run("uninstall", "kit")
    assert clone.users_files() == team.original


def test_the_receipt_holds_nothing_of_one_machine(team, lab):
    assert str(lab.root) not in team.read(RECEIPT)


def test_a_teammates_other_tools_cause_no_churn(team, lab):
    lab.home.write({".cursor/": "", ".codex/": "", ".gemini/": ""})
    assert not settles(team.clone("clone")).has(".cursor")


def test_a_pull_that_changes_lock_and_outputs_is_no_edit(team, upstream):
    clone = settles(team.clone("clone"))
    move_on(team, upstream)
    clone.git("pull", "-q")
    assert "edited" not in clone.run("status").output
    assert settles(clone).snapshot() == team.snapshot()


def test_a_pull_that_removes_a_package_clears_its_ignored_files(ignoring):
    clone = settles(ignoring.clone("clone"))
    ignoring.run("uninstall", "kit")
    ignoring.commit()
    clone.git("pull", "-q")
    assert settles(clone).snapshot() == ignoring.snapshot()


def test_a_pull_can_change_the_habit(ignoring):
    clone = settles(ignoring.clone("clone"))
    ignoring.write({MANIFEST: ignoring.read(MANIFEST).replace("true", "false")}).run("install")
    ignoring.commit()
    clone.git("pull", "-q")
    assert settles(clone).snapshot() == ignoring.snapshot()


def test_an_edit_of_an_ignored_file_is_merged_after_a_pull(ignoring, upstream):
    clone = settles(ignoring.clone("clone"))
    clone.write({SKILL: skill("s", five_lines("mine"))})
    move_on(ignoring, upstream)
    clone.git("pull", "-q")
    clone.run("install")
    assert five_lines("mine", "new") in clone.read(SKILL)
    assert clone.git("status", "--porcelain") == ""


def test_a_branch_switch_is_followed_both_ways(team, upstream):
    old = team.snapshot()
    team.git("switch", "-qc", "next")
    move_on(team, upstream)
    new = team.snapshot()
    for branch, files in [("main", old), ("next", new), ("main", old)]:
        team.git("switch", "-q", branch)
        assert settles(team).snapshot() == files


def test_own_content_edited_on_a_fresh_clone_just_updates(team):
    clone = team.clone("clone").write({OWN_RULE: five_lines(last="new")})
    clone.run("status", "--check", status=1)
    clone.run("install")
    assert "new" in clone.read(".claude/rules/x.md")
    clone.run("status", "--check")


def test_own_content_and_its_output_both_edited_on_a_fresh_clone_merge(committing):
    committing.write({".claude/rules/x.md": five_lines("mine")})
    committing.run("keep", ".claude/rules/x.md")
    committing.commit()
    clone = committing.clone("clone").write({OWN_RULE: five_lines(last="new")})
    clone.run("install")
    assert clone.read(".claude/rules/x.md") == five_lines("mine", "new")
    clone.run("status", "--check")


def test_a_clone_without_history_merges_on_the_locked_version(committing, upstream, lab):
    committing.write({SKILL: committing.read(SKILL).replace("one", "mine")})
    upstream.commit({SOURCE: skill("s", five_lines(last="new"))})
    shutil.copytree(committing, lab.root / "copy", ignore=shutil.ignore_patterns(".git", ".state"))
    copy = Folder(lab, lab.root / "copy")
    assert "+mine" in copy.run("diff").stdout
    copy.run("update")
    assert five_lines("mine", "new") in copy.read(SKILL)


def test_a_kept_edit_of_an_ignored_file_causes_no_churn(ignoring):
    ignoring.write({SKILL: "mine\n"})
    ignoring.run("keep", SKILL)
    ignoring.commit()
    settles(ignoring.clone("clone"))


def test_a_moved_project_needs_no_change(team, lab):
    before = team.snapshot()
    moved = Folder(lab, team.path.rename(lab.root / "moved"))
    assert settles(moved).snapshot() == before


def test_crlf_from_git_is_no_edit(committing, upstream, lab):
    committing.git("clone", "-q", "-c", "core.autocrlf=true", ".", lab.root / "windows")
    clone = Folder(lab, lab.root / "windows")
    assert "\r\n" in clone.read(SKILL) and "\r\n" in clone.read(RECEIPT)
    clone.run("status", "--check")
    before = clone.snapshot()
    assert settles(clone).snapshot() == before

    clone.write({SKILL: clone.read(SKILL).replace("one", "mine")})
    upstream.commit(
        {SOURCE: skill("s", five_lines(last="new")), "AGENTS.md": five_lines(last="new")}
    )
    clone.run("update")
    assert five_lines("mine", "new").replace("\n", "\r\n") in clone.read(SKILL)
    clone.run("uninstall", "kit")
    assert not clone.has(".claude/agents") and clone.read("CLAUDE.md") == "# Ours"


def test_crlf_in_own_content_changes_no_output_of_any_tool(ws, lab):
    ws.write({MANIFEST: "platforms: [claude, codex, copilot, cursor, gemini, kilo, opencode]\n"})
    for name in ("agents/a.md", "commands/c.md", "rules/r.md", SOURCE, "AGENTS.md"):
        ws.write({f".openpackage/{name}": skill("s", five_lines())})
    ws.run("install")
    ws.commit()
    ws.git("clone", "-q", "-c", "core.autocrlf=true", ".", lab.root / "windows")
    clone = Folder(lab, lab.root / "windows")
    clone.run("status", "--check")
    before = clone.snapshot()
    assert settles(clone).snapshot() == before


@pytest.mark.parametrize(
    "change",
    [
        {".openpackage/platforms.jsonc": {"claude": {"rootDir": ".elsewhere"}}},
        {MANIFEST: "models:\n  codex:\n    opus: large\n"},
    ],
)
def test_the_check_sees_settings_that_change_a_remote_packages_outputs(ws, upstream, change):
    ws.write({"CLAUDE.md": "# Ours"}).run("install", upstream.url, "-y")
    for name, more in change.items():
        ws.write({name: ws.read(name) + more if ws.has(name) else more})
    assert "outdated" in ws.run("status", "--check", status=1).output
    ws.run("install")
    ws.run("status", "--check")


def merge_with_conflicts(team, branch):
    result = team.lab.spawn(["git", "-c", "merge.conflictStyle=diff3", "merge", branch], team.path)
    assert result.returncode == 1 and "<<<<<<<" in team.read(RECEIPT)


def test_install_heals_the_markers_of_two_added_packages(team, lab):
    before = team.users_files()
    for name in ("left", "right"):
        team.git("switch", "-qc", name, "main")
        package = lab.package(name, {f"skills/{name}/SKILL.md": skill(name), "AGENTS.md": name})
        package.commit({"mcp.jsonc": {"mcpServers": {name: {"command": name}}}})
        team.run("install", package.url, "-y")
        team.commit()
    merge_with_conflicts(team, "left")
    left, right = (team.git("show", f"{side}:{MANIFEST}") for side in ("left", "right"))
    team.write({MANIFEST: left + right.removeprefix(team.git("show", f"main:{MANIFEST}")) + "\n"})
    assert "conflict markers" in team.run("status", "--check", status=1).output
    team.run("install")
    assert not any(found and b"<<<<<<<" in found[0] for found in team.snapshot().values())
    team.commit()
    assert settles(team).has(".claude/skills/left") and team.has(".claude/skills/right")
    team.run("uninstall", "left", "right")
    assert team.users_files() == before


def test_install_heals_the_markers_of_two_updates(team, upstream):
    for name in ("left", "right"):
        team.git("switch", "-qc", name, "main")
        upstream.commit({SOURCE: skill("s", five_lines(name)), "AGENTS.md": five_lines(name)})
        team.run("update")
        team.commit()
    merge_with_conflicts(team, "left")
    team.run("install")
    assert not any(found and b"<<<<<<<" in found[0] for found in team.snapshot().values())
    team.commit()
    settles(team)


def test_markers_around_the_users_own_text_are_left_to_the_user(committing, upstream):
    for name in ("left", "right"):
        committing.git("switch", "-qc", name, "main")
        upstream.commit({"AGENTS.md": five_lines(name)})
        committing.run("update")
        committing.commit({"CLAUDE.md": committing.read("CLAUDE.md").replace("Ours", f"By {name}")})
    merge_with_conflicts(committing, "left")
    committing.run("install", status=None)
    assert "By left" in committing.read("CLAUDE.md") and "By right" in committing.read("CLAUDE.md")


def test_a_package_that_mends_its_line_ends_gets_them_through(ws, upstream):
    upstream.commit({"skills/s/run.py": "a\r\nb\r\n"})
    ws.run("install", upstream.url, "-y", "--platforms", "claude")
    assert ws.read(".claude/skills/s/run.py") == "a\r\nb\r\n"
    upstream.commit({"skills/s/run.py": "a\nb\n"})
    ws.run("update")
    assert ws.read(".claude/skills/s/run.py") == "a\nb\n"


def test_the_ignore_block_lists_what_is_wholly_outfits(ignoring):
    lines = ignoring.read(".gitignore").splitlines()
    listed = [line for line in lines if line.startswith("/")]
    assert lines[0] == "build/"
    assert listed == ["/.claude/agents/a.md", "/.claude/rules/x.md", "/.claude/skills/s/"]
    assert {"CLAUDE.md", ".mcp.json", RECEIPT} <= set(ignoring.git("ls-files").splitlines())


def test_the_ignore_block_is_mended_keeps_the_users_lines_and_can_be_turned_off(ignoring):
    block = ignoring.read(".gitignore")
    ignoring.write({".gitignore": "build/"})
    ignoring.run("status", "--check", status=1)
    ignoring.run("install")
    assert ignoring.read(".gitignore") == block

    ignoring.write({MANIFEST: ignoring.read(MANIFEST).replace("true", "false")})
    ignoring.run("status", "--check", status=1)
    ignoring.run("install")
    assert ignoring.read(".gitignore") == "build/"

    ignoring.run("undo")
    ignoring.write({".gitignore": block.replace("/.claude/rules", "/secret\n/.claude/rules")})
    ignoring.run("install")
    assert "/secret\n" in ignoring.read(".gitignore") and ".claude" not in ignoring.read(
        ".gitignore"
    )


def test_an_adopted_file_is_not_ignored(lab, ws):
    package = lab.package("kit", {SOURCE: skill("s"), "skills/s/a[1].md": "a\n"})
    ws.commit({SKILL: skill("s"), MANIFEST: "gitignore: true\n"})
    ws.run("install", package)
    ignored = ws.git(
        "ls-files", "--cached", "--others", "--ignored", "--exclude-standard", ".claude"
    )
    assert ignored.splitlines() == [".claude/skills/s/a[1].md"]
