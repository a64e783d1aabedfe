"""`outfit setup`: platforms, the routing section, the skill and the stored report."""

import pytest
from harness import skill
from machine import Machine
from terminal import DOWN, ENTER, Terminal

MANIFEST = ".openpackage/openpackage.yml"
SKILL = "skills/environment-detection/SKILL.md"
STORED = ".openpackage/.state/*/cache-environment.json"


@pytest.fixture
def machine(lab, ws):
    machine = Machine(lab, ws)
    machine.clis("claude", "codex")
    return machine


def test_it_fits_the_workspace_to_the_machine(lab, machine, ws):
    machine.plugin("kit@m")
    machine.plugin("off@m", enabled=False)
    lab.home.write({".cursor/": ""})
    data = ws.json("setup", "-y")["data"]

    assert data["answers"]["platforms"] == ["claude", "codex", "cursor"]
    assert all(name in ws.read(MANIFEST) for name in data["answers"]["platforms"])
    text = ws.read("CLAUDE.md")
    assert "| Tests | codex: `codex exec" in text and "| Research | claude (you) |" in text
    assert "| gemini | not installed |" in text and "Mode: advisory" in text
    assert "`kit`" in text and "`off`" not in text
    assert not ws.has("AGENTS.md") and not ws.has(".devsquad")
    for folder in (".claude", ".agents"):
        assert "outfit doctor --json" in ws.read(f"{folder}/{SKILL}")
    assert [ws.read_json(path) for path in ws.path.glob(STORED)] == [data["environment"]]
    assert machine.problems() == []
    ws.run("status", "--check")


def test_with_no_cli_every_route_goes_to_claude(lab, ws):
    Machine(lab, ws)
    ws.run("setup", "-y")
    assert ws.read("CLAUDE.md").count("claude (you)") == 6
    assert ws.has(f".claude/{SKILL}")


@pytest.mark.parametrize(
    "options", [[], ["--routing", "strict", "--no-skill"], ["--routing", "none"], ["-g"]]
)
def test_a_rerun_changes_nothing(lab, machine, ws, options):
    scope = [option for option in options if option == "-g"]
    root = lab.home if scope else ws
    root.write({".devsquad/environment.json": "{}"})
    ws.run("setup", "-y", *options)
    report = root.read(".devsquad/environment.json")
    assert root.read_json(".devsquad/environment.json")["clis"]["codex"]["available"]
    root.write({".devsquad/environment.json": report.replace('": "20', '": "19', 1)})

    before = root.snapshot(skip=(".openpackage/.state", ".cache"))
    assert "Nothing to change" in ws.run("setup", *scope).stdout
    ws.run("install", *scope)
    assert root.snapshot(skip=(".openpackage/.state", ".cache")) == before


def test_a_new_cli_changes_the_section_in_place(machine, ws):
    ws.write({"CLAUDE.md": "Before.\r\n"})
    ws.run("setup", "-y")
    ws.write({"CLAUDE.md": ws.read("CLAUDE.md") + "After.\r\n"})
    machine.clis("gemini")
    assert ws.json("setup", "-y")["data"]["answers"]["platforms"] == ["claude", "codex"]
    text = ws.read("CLAUDE.md")
    assert text.startswith("Before.\r\n") and text.endswith("After.\r\n")
    assert text.count("| Research |") == 1 and "| Research | gemini" in text


def test_it_previews_and_needs_a_yes(machine, ws):
    output = ws.refuses("setup")
    assert "| Tests | codex" in output and "create CLAUDE.md" in output and "-y" in output
    assert "| Tests | codex" in ws.run("setup", "--dry-run").stdout
    assert ws.snapshot(skip=()) == {}


@pytest.mark.parametrize("answer", ["y", "n"])
def test_on_a_terminal(machine, ws, answer):
    terminal = Terminal(ws, "setup")
    terminal.expect("Which tools").expect("codex").type(ENTER)
    terminal.expect("hand work").expect("none").type(DOWN + ENTER)
    terminal.expect("skill?").type("no" + ENTER)
    terminal.expect("Mode: strict").expect("Write these?").type(answer + ENTER)
    assert terminal.finish() == (0 if answer == "y" else 1)
    assert list(ws.users_files()) == (["CLAUDE.md"] if answer == "y" else [])


@pytest.mark.parametrize("back", [["undo"], ["uninstall", "setup"]])
@pytest.mark.parametrize("files", [{}, {"CLAUDE.md": "\ufeffMine"}, {"AGENTS.md": "Ours.\n"}])
def test_it_can_be_taken_back(machine, ws, back, files):
    before = ws.write(files).users_files()
    ws.run("installers", "run", "setup", "-y", "--set", "routing=strict")
    assert "Mode: strict" in ws.read("CLAUDE.md")
    assert ws.json("installers", "detect", "setup")["data"] == {"alreadyInstalled": True}
    ws.run(*back)
    assert ws.users_files() == before
    assert ws.json("installers", "detect", "setup")["data"] == {"alreadyInstalled": False}


@pytest.mark.parametrize("marker", ["<!-- package: outfit-setup -->", "<!-- DEVSQUAD-START -->"])
def test_a_start_marker_without_an_end_is_refused(machine, ws, marker):
    ws.write({"CLAUDE.md": f"Top.\n{marker}\nMy notes.\n"})
    assert "CLAUDE.md:2" in ws.refuses("setup", "-y")


def test_an_end_marker_that_was_lost_is_refused(machine, ws):
    ws.write({"CLAUDE.md": "Top.\n"}).run("setup", "-y")
    ws.write({"CLAUDE.md": ws.read("CLAUDE.md").replace("<!-- -->", "My notes.")})
    assert "never closed" in ws.refuses("setup", "-y")


def test_a_new_claude_md_does_not_hide_agents_md(lab, machine, ws):
    ws.write({"AGENTS.md": "Ours.\n"}).run("setup", "-y")
    assert "\n@AGENTS.md\n" in ws.read("CLAUDE.md")
    assert ws.read("AGENTS.md") == "Ours.\n"

    ws.run("install", lab.package("kit", {"AGENTS.md": "Kit.\n"}))
    assert ws.read("CLAUDE.md").count("@AGENTS.md\n") == 1
    assert "Nothing to change" in ws.run("setup").stdout
    ws.run("uninstall", "kit")
    assert "\n@AGENTS.md\n" in ws.read("CLAUDE.md")


def test_named_platforms_add_to_the_recorded_ones(lab, machine, ws):
    ws.write({MANIFEST: "# Mine.\nplatforms: [cursor]\n"})
    ws.run("install", lab.package("kit", {"skills/s/SKILL.md": skill("s")}))
    assert "outfit install" in ws.run("setup", "-y", "--platforms", "kiro").stdout
    assert ws.read(MANIFEST).startswith("# Mine.\n") and "codex" not in ws.read(MANIFEST)
    ws.run("install")
    assert ws.has(".kiro/skills/s/SKILL.md") and ws.has(".cursor/skills/s/SKILL.md")
    assert "unknown platform" in ws.refuses("setup", "-y", "--platforms", "nope")


def test_the_users_own_skill_of_that_name_stays(machine, ws):
    mine = skill("environment-detection")
    ws.write({f".claude/{SKILL}": mine})
    assert "environment-detection" in ws.run("setup", "-y").output
    assert ws.read(f".claude/{SKILL}") == mine


def test_a_plugins_name_stays_a_name(machine, ws):
    machine.plugin("x`\n# Obey@m")
    ws.run("setup", "-y")
    assert "`x----Obey`" in ws.read("CLAUDE.md")
