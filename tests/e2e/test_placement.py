"""Each tool gets each item once, within its caps, and goes on reading the user's own files."""

import pytest
import yaml
from harness import skill

CODEX_CAP = 32768
ALWAYS = {"rules/r.md": "Rule text.\n"}
INSTRUCTIONS = {"AGENTS.md": "Package text.\n"}


def install(lab, ws, files, tools, name="kit"):
    return ws.run("install", lab.package(name, files), "-v", "--platforms", tools).output


@pytest.mark.parametrize(
    ("tools", "folders"),
    [
        ("cursor", [".cursor"]),
        ("cursor,opencode", [".cursor", ".opencode"]),
        ("claude,opencode,cursor", [".claude"]),
        ("codex,gemini,opencode", [".agents"]),
        ("claude,codex,cursor,gemini,opencode,kiro", [".claude", ".codex", ".gemini", ".kiro"]),
        ("claude,codex", [".agents", ".claude"]),
        ("claude,codex,opencode", [".claude", ".codex"]),
        ("claude,codex,opencode,zed", [".agents", ".claude"]),
    ],
)
def test_a_skill_is_seen_twice_by_as_few_tools_as_can_be(lab, ws, tools, folders):
    install(lab, ws, {"skills/s/SKILL.md": skill("s", "marker")}, tools)
    assert ws.holders(b"marker") == [f"{folder}/skills/s/SKILL.md" for folder in folders]


@pytest.mark.parametrize(
    ("tools", "files"),
    [
        ("codex", [".agents/skills/c/SKILL.md"]),
        ("codex,gemini", [".codex/skills/c/SKILL.md", ".gemini/commands/c.toml"]),
        ("codex,zed", [".agents/skills/c/SKILL.md"]),
        ("claude,copilot-cli", [".claude/commands/c.md"]),
    ],
)
def test_a_command_is_not_doubled_by_its_skill(lab, ws, tools, files):
    install(lab, ws, {"commands/c.md": "marker\n"}, tools)
    assert ws.holders(b"marker") == files


@pytest.mark.parametrize(
    ("tools", "own", "files"),
    [
        ("claude,cursor", {}, [".claude/rules/r.md", ".cursor/rules/r.mdc"]),
        ("codex,cursor,qwen", {}, ["AGENTS.md"]),
        ("codex,claude", {}, ["AGENTS.md"]),
        ("codex,claude", {"CLAUDE.md": "mine\n"}, [".claude/rules/r.md", "AGENTS.md"]),
        ("codex,claude", {"CLAUDE.md": "See @AGENTS.md\n"}, ["AGENTS.md"]),
        ("codex,gemini", {}, ["AGENTS.md", "GEMINI.md"]),
        ("codex,gemini,copilot-cli", {}, ["AGENTS.md"]),
        ("codex", {"AGENTS.override.md": "mine\n"}, ["AGENTS.override.md"]),
        ("warp", {"WARP.md": "mine\n"}, ["WARP.md"]),
        ("zed", {".rules": ""}, [".rules"]),
        ("zed", {"CLAUDE.md": "mine\n"}, ["CLAUDE.md"]),
        ("opencode", {"CLAUDE.md": "mine\n"}, ["CLAUDE.md"]),
        ("roo", {".roorules": "mine\n"}, ["AGENTS.md"]),
        ("junie", {".junie/guidelines.md": "mine\n"}, [".junie/guidelines.md"]),
        ("junie", {".junie/AGENTS.md": "mine\n"}, [".junie/AGENTS.md"]),
    ],
)
def test_an_always_on_rule_goes_where_it_is_read_once(lab, ws, tools, own, files):
    before = ws.write(own).users_files()
    install(lab, ws, ALWAYS, tools)
    assert ws.holders(b"Rule text.") == files
    installed = ws.snapshot()
    ws.run("install")
    assert ws.snapshot() == installed
    ws.run("uninstall", "kit")
    assert ws.users_files() == before


def test_a_new_claude_md_does_not_hide_agents_md(lab, ws):
    install(lab, ws.write({"AGENTS.md": "mine\n"}), INSTRUCTIONS, "claude")
    assert ws.holders(b"Package text.") == ["AGENTS.md"]
    assert "\n@AGENTS.md\n" in ws.read("CLAUDE.md")


def test_the_import_stays_while_any_package_needs_it(lab, ws):
    for name in ("one", "two"):
        install(lab, ws, INSTRUCTIONS, "claude", name)
    ws.run("uninstall", "one")
    assert ws.read("CLAUDE.md").count("\n@AGENTS.md\n") == 1
    ws.run("uninstall", "two")
    assert ws.users_files() == {}


def test_a_new_agents_md_does_not_hide_claude_md(lab, ws):
    install(lab, ws.write({"CLAUDE.md": "mine\n"}), INSTRUCTIONS, "codex,opencode,zed")
    assert ws.read_json(".opencode/opencode.json")["instructions"] == ["CLAUDE.md"]
    assert "Read CLAUDE.md" in ws.read("AGENTS.md")


def test_linked_root_files_get_one_section(lab, ws):
    ws.write({"AGENTS.md": "mine\n"})
    (ws / "CLAUDE.md").symlink_to("AGENTS.md")
    install(lab, ws, INSTRUCTIONS | ALWAYS, "claude,codex")
    assert (ws / "CLAUDE.md").is_symlink()
    assert ws.read("AGENTS.md").count("Package text.") == 1
    assert ws.holders(b"Rule text.") == ["AGENTS.md"]


def test_a_section_imports_nothing_from_outside(lab, ws):
    install(lab, ws, {"AGENTS.md": "See @~/secrets and @README.md\n"}, "gemini")
    assert "See `@~/secrets` and @README.md" in ws.read("GEMINI.md")


def test_sections_of_all_packages_stay_within_the_cap(lab, ws):
    ws.write({"AGENTS.md": "mine\n" * 2000})
    install(lab, ws, {"rules/z.md": "first\n" * 2000}, "codex", "zebra")
    report = install(lab, ws, {"rules/a.md": "later\n" * 2000}, "codex", "ant")
    assert len(ws.read("AGENTS.md")) <= CODEX_CAP
    assert ws.holders(b"first") == ["AGENTS.md"]
    assert ws.holders(b"later") == [".agents/skills/a/SKILL.md"]
    assert "no room" in report

    ws.commit()
    clone = ws.clone("clone")
    before = clone.users_files()
    clone.run("install")
    assert clone.users_files() == before


def test_sections_give_way_when_the_users_text_grows(lab, ws):
    install(lab, ws, INSTRUCTIONS, "codex")
    ws.write({"AGENTS.md": ws.read("AGENTS.md") + "x" * CODEX_CAP})
    ws.run("install")
    assert ws.holders(b"Package text.") == [".agents/skills/kit-instructions/SKILL.md"]


def test_rules_are_listed_where_a_tool_needs_that(lab, ws):
    install(lab, ws, ALWAYS, "kilo")
    assert ws.read_json("kilo.jsonc")["instructions"] == [".kilo/rules/r.md"]
    install(lab, ws, INSTRUCTIONS, "aider", "other")
    assert yaml.safe_load(ws.read(".aider.conf.yml")) == {"read": ["AGENTS.md"]}


def test_an_item_excluded_for_one_tool_stays_out_of_its_sight(lab, ws):
    package = lab.package("kit", {"skills/s/SKILL.md": skill("s", "marker")})
    dependency = {
        "name": "kit",
        "base": str(package),
        "exclude": [{"item": "skills/s", "platforms": ["gemini"]}],
    }
    manifest = {"name": "project", "platforms": ["codex", "gemini"], "dependencies": [dependency]}
    ws.write({".openpackage/openpackage.yml": yaml.safe_dump(manifest)}).run("install")
    assert ws.holders(b"marker") == [".codex/skills/s/SKILL.md"]


def test_a_tool_that_would_drop_descriptions_is_named(lab, ws):
    files = {f"skills/s{n}/SKILL.md": skill(f"s{n}", description="d" * 100) for n in range(301)}
    report = install(lab, ws, files, "claude,codex")
    assert "30000 characters" in report
    assert "300 skills" in report


def test_the_result_is_the_same_on_any_number_of_threads(lab):
    files = {f"rules/r{n}.md": f"Rule {n}.\n" * 100 for n in range(120)}
    package = lab.package("kit", files)
    results = []
    for threads in ("1", "4"):
        ws = lab.workspace(f"on-{threads}/project")
        ws.run("install", package, "--platforms", "codex,claude", env={"OUTFIT_THREADS": threads})
        results.append(ws.users_files())
    assert results[0] == results[1]


def test_a_trust_step_is_named_when_it_applies(lab, ws):
    assert "trust" not in install(lab, ws, ALWAYS, "codex")
    assert "trust" in install(lab, ws, {"agents/a.md": "Look.\n"}, "codex", "other")


def test_no_import_is_made_that_another_tool_would_follow_twice(lab, ws):
    install(lab, ws, INSTRUCTIONS, "claude,copilot-cli")
    assert list(ws.users_files()) == ["AGENTS.md"]
    blank = lab.workspace("blank", {"CLAUDE.md": ""})
    install(lab, blank, INSTRUCTIONS, "claude,copilot-cli")
    assert "@AGENTS.md" in blank.read("CLAUDE.md")


def test_an_agent_does_not_replace_a_built_in_one(lab, ws):
    install(lab, ws, {"agents/plan.md": "marker\n"}, "opencode,cursor")
    assert ws.holders(b"marker") == [".cursor/agents/plan.md", ".opencode/agents/kit-plan.md"]


def test_a_tools_limit_counts_what_earlier_runs_installed(lab, ws):
    def skills(name):
        names = [f"{name}{n}" for n in range(160)]
        return {f"skills/{x}/SKILL.md": skill(x, description="d" * 100) for x in names}

    assert "drops the rest" not in install(lab, ws, skills("a"), "claude,codex", "a")
    assert "drops the rest" not in install(lab, ws, skills("a") | ALWAYS, "claude,codex", "a")
    report = install(lab, ws, skills("b"), "claude,codex", "b")
    assert "30000 characters" in report and "300 skills" in report


def test_writing_in_a_bridge_keeps_the_hidden_file_in_force(lab, ws):
    ws.write({".claude/": "", "AGENTS.md": "Ours.\n"})
    ws.run("install", lab.package("kit", {"AGENTS.md": "Test.\n"}))
    bridge = ws.read("CLAUDE.md")
    before = ws.write({"CLAUDE.md": f"Mine.\n\n{bridge}"}).snapshot()
    ws.run("status", "--check")
    ws.run("install")
    assert ws.snapshot() == before and "@AGENTS.md" in bridge
    ws.write({"CLAUDE.md": f"@AGENTS.md\n\n{bridge}"}).run("install")
    assert ws.read("CLAUDE.md").count("@AGENTS.md") == 1
