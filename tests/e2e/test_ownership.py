"""Whose file is it: adoption, clashes, shared config, links, obstacles and a doctored receipt."""

import hashlib
import os
import shutil

import pytest
from harness import skill

RECEIPT = ".openpackage/outfit.receipt"
LINT = "skills/lint/SKILL.md"
SERVER = {"mcpServers": {"db": {"command": "db"}}}


@pytest.fixture
def ws(ws):
    return ws.write({".claude/": ""})


@pytest.fixture
def kit(lab):
    return lab.package("kit", {LINT: skill("lint"), "skills/lint/ref.md": "ref\n"})


def skills(ws):
    return sorted(os.listdir(ws / ".claude/skills"))


@pytest.mark.parametrize(
    ("name", "platform"), [("AGENTS.md", "codex"), (".github/copilot-instructions.md", "copilot")]
)
def test_hand_written_instructions_stay_in_force(ws, lab, name, platform):
    before = ws.write({name: "keep me"}).users_files()
    package = lab.package("kit", {"rules/a.md": "Be brief.\n", "AGENTS.md": "Test.\n"})
    ws.run("install", package, "--platforms", platform)
    assert ws.read(name).startswith("keep me")
    ws.run("uninstall", "kit")
    assert ws.users_files() == before


def test_an_unattended_update_keeps_every_package(ws, lab, kit):
    ws.run("install", kit)
    ws.run("install", lab.package("other", {"skills/b/SKILL.md": skill("b")}))
    ws.run("update", "--yes")
    assert skills(ws) == ["b", "lint"]
    ws.run("status", "--check")


def test_an_identical_file_is_adopted_and_outlives_uninstall(ws, lab, kit):
    before = ws.write({f".claude/{LINT}": skill("lint")}).users_files()
    ws.run("install", kit)
    assert skills(ws) == ["lint"] and ws.has(".claude/skills/lint/ref.md")
    ws.run("uninstall", "kit")
    assert ws.users_files() == before


def test_two_packages_share_an_identical_file_until_the_last_goes(ws, lab, kit):
    before = ws.users_files()
    ws.run("install", kit)
    ws.run("install", lab.package("twin", {LINT: skill("lint")}))
    ws.run("uninstall", "kit")
    assert os.listdir(ws / ".claude/skills/lint") == ["SKILL.md"]
    ws.run("uninstall", "twin")
    assert ws.users_files() == before


def test_a_second_skill_of_one_name_is_renamed_whole_and_both_update(ws, lab, kit):
    other = lab.package("other", {LINT: skill("lint", "Other.\n"), "skills/lint/x.md": "x\n"})
    ws.run("install", kit)
    ws.run("install", other, "--force")
    assert sorted(os.listdir(ws / ".claude/skills/other-lint")) == ["SKILL.md", "x.md"]
    kit.write({LINT: skill("lint", "Kit 2.\n")})
    other.write({LINT: skill("lint", "Other 2.\n")})
    ws.run("update")
    assert "Kit 2" in ws.read(f".claude/{LINT}")
    assert "Other 2" in ws.read(".claude/skills/other-lint/SKILL.md")


@pytest.mark.parametrize(
    ("policy", "names", "mine"),
    [
        ("namespace", ["b", "kit-lint", "lint"], True),
        ("skip", ["b", "lint"], True),
        ("overwrite", ["b", "lint"], False),
    ],
)
def test_the_users_skill_of_that_name_goes_by_the_policy(ws, kit, policy, names, mine):
    kit.write({"skills/b/SKILL.md": skill("b")})
    before = ws.write({f".claude/{LINT}": "mine\n"}).users_files()
    ws.run("install", kit, "--conflicts", policy)
    assert skills(ws) == names
    assert (ws.read(f".claude/{LINT}") == "mine\n") == mine
    assert ws.has(".claude/skills/lint/ref.md") != mine
    ws.run("undo")
    assert ws.users_files() == before


def test_asking_without_a_terminal_names_the_flag(ws, kit):
    ws.write({f".claude/{LINT}": "mine\n"})
    assert "--conflicts" in ws.refuses("install", kit, "--conflicts", "ask")


@pytest.mark.parametrize(("theirs", "mine"), [("a.md", "A.MD"), ("caf\u00e9.md", "cafe\u0301.md")])
def test_names_that_some_file_systems_confuse_clash(ws, lab, theirs, mine):
    first = lab.package("first", {f"root/docs/{mine}": "1\n"})
    second = lab.package("second", {f"root/docs/{theirs}": "2\n", LINT: skill("lint")})
    ws.run("install", first)
    ws.run("install", second)
    assert not ws.has(f"docs/{theirs}")
    ws.run("uninstall", "first", "second")
    ws.write({f"docs/{mine}": "mine\n", ".claude/skills/Lint/SKILL.md": "mine\n"})
    ws.run("install", second)
    assert not ws.has(f"docs/{theirs}") and skills(ws) == ["Lint", "second-lint"]


def test_of_two_files_in_a_skill_that_differ_in_case_one_is_installed(ws, kit):
    kit.write({"skills/lint/REF.md": "other\n"})
    assert "skills/lint" in ws.run("install", kit).stderr
    assert skills(ws) == ["lint"] and len(os.listdir(ws / ".claude/skills/lint")) == 2


def test_user_wide_files_neither_block_nor_feel_a_project_run(ws, lab, kit):
    lab.home.write({f".claude/{LINT}": "mine\n", ".claude/settings.json": "{}"})
    before = lab.home.snapshot(skip=("work", ".cache"))
    project = lab.workspace("home/work").write({".claude/": ""})
    project.run("install", kit.write({"mcp.jsonc": SERVER}))
    assert skills(project) == ["lint"]
    assert lab.home.snapshot(skip=("work", ".cache")) == before


def test_a_config_that_does_not_parse_is_named_and_not_replaced(ws, lab):
    ws.write({".mcp.json": '{"mcpServers":{"x":'})
    assert ".mcp.json:1" in ws.refuses("install", lab.package("kit", {"mcp.jsonc": SERVER}))


def test_the_users_entry_of_one_key_stays_until_forced(ws, kit):
    mine = '{"theme":"dark","mcpServers":{"db":{"command":"mine"}}}'
    ws.write({".mcp.json": mine})
    said = ws.run("install", kit.write({"mcp.jsonc": SERVER})).output
    assert "mcpServers.db" in said and "skipped" in said and ws.read(".mcp.json") == mine
    ws.run("status", "--check")
    ws.run("install", "--force")
    config = ws.read_json(".mcp.json")
    assert (config["theme"], config["mcpServers"]["db"]["command"]) == ("dark", "db")


def test_a_skipped_entry_arrives_once_its_key_is_free(ws, lab, kit):
    ws.run("install", lab.package("first", {"mcp.jsonc": {"mcpServers": {"db": {"command": "1"}}}}))
    assert "first has one" in ws.run("install", kit.write({"mcp.jsonc": SERVER}), "--force").output
    ws.run("uninstall", "first")
    assert ws.read_json(".mcp.json")["mcpServers"]["db"]["command"] == "db"
    ws.run("status", "--check")


def test_a_waiting_package_whose_source_is_gone_does_not_hold_up_an_uninstall(ws, lab, kit):
    ws.run("install", lab.package("first", {"mcp.jsonc": {"mcpServers": {"db": {"command": "1"}}}}))
    ws.run("install", kit.write({"mcp.jsonc": SERVER}))
    shutil.rmtree(kit)
    ws.run("uninstall", "first")
    assert not ws.has(".mcp.json") and skills(ws) == ["lint"]


def test_the_users_empty_folder_in_a_tree_of_outfits_outlives_uninstall(lab, kit):
    ws = lab.workspace("bare")
    ws.run("install", lab.package("first", {"commands/c.md": "Go.\n"}), "--platforms", "claude")
    before = ws.write({".claude/skills/": ""}).users_files()
    ws.run("install", kit)
    ws.run("uninstall", "kit")
    assert ws.users_files() == before


def test_uninstall_visits_only_what_it_recorded(ws, lab):
    ws.write({".claude/skills/mine/SKILL.md": "mine\n", ".cursor/mcp.json": "// note\n{"})
    before = ws.users_files()
    ws.run("install", lab.package("kit", {"mcp.jsonc": SERVER}), "--platforms", "claude")
    ws.run("uninstall", "kit")
    assert ws.users_files() == before


def test_a_scaffold_stays_while_the_users_entries_need_it(ws, lab):
    hook = {"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "lint"}]}]}}
    ws.run("install", lab.package("kit", {"hooks/hooks.json": hook}), "--platforms", "cursor")
    config = ws.read_json(".cursor/hooks.json")
    config["hooks"]["afterFileEdit"] = [{"command": "mine"}]
    ws.write({".cursor/hooks.json": config})
    ws.run("uninstall", "kit")
    left = {"version": 1, "hooks": {"afterFileEdit": [{"command": "mine"}]}}
    assert ws.read_json(".cursor/hooks.json") == left


def test_what_is_dropped_upstream_goes_with_its_folders(ws, kit):
    ws.run("install", kit.write({"skills/b/SKILL.md": skill("b"), "skills/b/deep/er/x.md": "x\n"}))
    shutil.rmtree(kit / "skills/b")
    ws.run("update")
    assert skills(ws) == ["lint"]


def test_upstream_can_turn_a_file_into_a_folder_and_back(ws, kit):
    ws.run("install", kit)
    first = ws.users_files()
    kit.write({"skills/lint/ref.md": None}).write({"skills/lint/ref.md/deep/a.md": "a\n"})
    ws.run("update")
    assert ws.read(".claude/skills/lint/ref.md/deep/a.md") == "a\n"
    shutil.rmtree(kit / "skills/lint/ref.md")
    kit.write({"skills/lint/ref.md": "ref\n"})
    ws.run("update")
    assert ws.users_files() == first


@pytest.mark.parametrize(
    ("files", "said"),
    [
        ({".claude/skills": "mine\n"}, ".claude/skills is a file"),
        ({".claude/skills/lint/ref.md/mine": "x\n"}, "ref.md is a folder"),
    ],
)
def test_an_obstacle_is_named(ws, kit, files, said):
    assert said in ws.write(files).refuses("install", kit)


@pytest.mark.parametrize("target", ["there", "dangling"])
def test_a_root_file_linked_to_another_gets_the_text_once(ws, lab, target):
    ws.write({".codex/": ""} | ({"AGENTS.md": "mine\n"} if target == "there" else {}))
    (ws / "CLAUDE.md").symlink_to("AGENTS.md")
    before = ws.users_files()
    ws.run("install", lab.package("kit", {"AGENTS.md": "Shared text.\n"}))
    assert (ws / "CLAUDE.md").is_symlink() and ws.read("AGENTS.md").count("Shared text.") == 1
    assert "kit" in ws.run("why", "CLAUDE.md").stdout
    ws.run("status", "--check")
    ws.run("uninstall", "kit")
    assert ws.users_files() == before


def test_a_linked_skills_folder_serves_both_tools_once(ws, kit):
    ws.write({".agents/skills/": "", ".codex/": ""})
    (ws / ".claude/skills").symlink_to("../.agents/skills")
    before = ws.users_files()
    ws.run("install", kit)
    assert skills(ws) == ["lint"] and ws.read(RECEIPT).count("/lint/ref.md\t\t") == 1
    assert ws.json("install")["data"]["changed"] is False
    ws.run("uninstall", "kit")
    assert ws.users_files() == before


def test_user_scope_follows_linked_dotfiles_anywhere(lab, ws, kit):
    dotfiles = lab.folder("dotfiles", {"s/": "", "claude": '{"theme": "dark"}\n'})
    lab.home.write({".claude/": ""})
    (lab.home / ".claude/skills").symlink_to(dotfiles / "s")
    (lab.home / ".claude.json").symlink_to(dotfiles / "claude")
    before = dotfiles.snapshot()
    ws.run("install", "-g", kit.write({"mcp.jsonc": SERVER}))
    assert lab.home.read(f".claude/{LINT}") == dotfiles.read("s/lint/SKILL.md")
    assert "db" in dotfiles.read("claude") and (lab.home / ".claude.json").is_symlink()
    ws.run("uninstall", "-g", "kit")
    assert dotfiles.snapshot() == before


@pytest.mark.parametrize(
    "target", ["../../outside", "../../absent", "../.git/hooks", "../.openpackage/skills", "skills"]
)
def test_a_link_that_leads_where_no_package_may_write_is_refused_by_name(ws, lab, kit, target):
    outside = lab.folder("outside")
    ws.write({".git/hooks/": "", ".openpackage/skills/": ""})
    (ws / ".claude/skills").symlink_to(target)
    assert ".claude/skills" in ws.refuses("install", kit)
    assert outside.snapshot() == {} and os.listdir(ws / ".git/hooks") == []


@pytest.mark.parametrize(
    "path",
    [
        "../outside/victim",
        "{outside}/victim",
        "~/victim",
        ".git/victim",
        ".GIT/victim",
        "a/../../outside/victim",
        "link/victim",
        ".openpackage/victim",
        ".OpenPackage/victim",
    ],
)
def test_a_doctored_receipt_touches_nothing_that_is_not_a_packages(ws, lab, kit, path):
    ws.run("install", kit)
    outside = lab.folder("outside")
    victims = [
        outside / "victim",
        lab.home / "victim",
        ws / ".git/victim",
        ws / ".openpackage/victim",
    ]
    for victim in victims:
        victim.parent.mkdir(exist_ok=True)
        victim.write_text("precious")
    (ws / "link").symlink_to(outside.path)
    digest = hashlib.sha256(b"precious").hexdigest()
    line = f"file\tkit\t{path.format(outside=outside)}\t\t{digest}\n"
    ws.write({RECEIPT: ws.read(RECEIPT) + line})
    said = ws.refuses("uninstall", "kit")
    assert "outfit.receipt:" in said or "link is a link that leaves the project" in said
    assert all(victim.exists() for victim in victims)


@pytest.mark.parametrize(
    ("line", "said"),
    [
        ("outfit-receipt 2", "newer outfit"),
        ("file\tkit\ta\t\tzz", "damaged"),
        ("created\t../outside", "damaged"),
    ],
)
def test_a_receipt_that_cannot_be_read_is_named_with_its_line(ws, kit, line, said):
    ws.run("install", kit)
    ws.write({RECEIPT: f"{line}\n{ws.read(RECEIPT)}"})
    output = ws.refuses("install")
    assert "outfit.receipt:1:" in output and said in output


def test_a_receipt_saved_by_an_editor_reads_the_same_or_is_refused(ws, kit):
    before = ws.users_files()
    ws.run("install", kit)
    receipt = ws.read(RECEIPT)
    assert "outfit.receipt:1" in ws.write({RECEIPT: receipt.replace("\n", "\r")}).refuses("install")
    ws.write({RECEIPT: "\ufeff" + receipt.replace("\n", " \r\n\r\n")})
    ws.run("status", "--check")
    ws.run("uninstall", "kit")
    assert ws.users_files() == before


def test_odd_keys_survive_the_receipt(ws, lab):
    before = ws.write({".mcp.json": "{ }"}).users_files()
    servers = {name: {"command": "x"} for name in ("a/b~1", "c.d", "é f")}
    ws.run("install", lab.package("kit", {"mcp.jsonc": {"mcpServers": servers}}))
    assert len(ws.read_json(".mcp.json")["mcpServers"]) == 3
    shutil.rmtree(ws / ".openpackage/.state")
    ws.run("status", "--check")
    ws.run("uninstall", "kit")
    assert ws.users_files() == before


def test_a_folder_written_for_one_tool_detects_no_other(lab, kit):
    ws = lab.workspace("bare")
    ws.run("install", kit, "--platforms", "codex")
    detected = [p["id"] for p in ws.json("status")["data"]["platforms"] if p["detected"]]
    assert set(detected) <= {"codex"}
