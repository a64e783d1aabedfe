"""The picker, the prompts and the look of the output, through a pseudo-terminal."""

import re
import signal

import pytest
from harness import STARTER, skill
from terminal import CTRL_A, CTRL_C, DOWN, ENTER, ESCAPE, Terminal

PLUGINS = {"alpha": "Lints code", "beta": "Writes \033[2J docs", "gamma": "Ships releases"}


@pytest.fixture
def market(lab, ws):
    ws.write({".claude/": ""})
    entries = [{"name": n, "source": f"./{n}", "description": d} for n, d in PLUGINS.items()]
    files = {f"{name}/skills/{name}/SKILL.md": skill(name) for name in PLUGINS}
    listing = {"name": "market", "plugins": entries}
    return lab.folder("market", {".claude-plugin/marketplace.json": listing, **files})


def skills(ws):
    return sorted(path.name for path in ws.path.glob(".claude/skills/*"))


@pytest.mark.parametrize(
    ("keys", "installed"),
    [
        (" " + DOWN + DOWN + " ", ["alpha", "gamma"]),
        ("RELEASE", ["gamma"]),
        ("zz\x7f\x7fbet", ["beta"]),
        (CTRL_A, ["alpha", "beta", "gamma"]),
    ],
)
def test_a_marketplace_opens_the_picker(ws, market, keys, installed):
    terminal = Terminal(ws, "install", market).expect("Which plugins?").expect("Enter takes")
    assert re.search(r"alpha +~\d+ tokens +Lints code", terminal.screen)
    assert "\033[2J" not in terminal.screen
    assert terminal.type(keys + ENTER).finish() == 0
    assert skills(ws) == installed


@pytest.mark.parametrize("key", [CTRL_C, ESCAPE])
def test_leaving_the_picker_changes_nothing(ws, market, key):
    before = ws.snapshot(skip=())
    terminal = Terminal(ws, "install", market).expect("Enter takes").type(" " + key)
    assert terminal.finish() == 1
    assert "cancelled" in terminal.screen and ws.snapshot(skip=()) == before


def test_a_signal_in_the_picker_restores_the_terminal(ws, market):
    terminal = Terminal(ws, "install", market).expect("Enter takes")
    terminal.child.send_signal(signal.SIGTERM)
    assert terminal.finish() == -signal.SIGTERM


def test_items_and_packages_can_be_picked(ws):
    ws.write({".claude/": ""})
    terminal = Terminal(ws, "install", STARTER, "-i").expect("Enter takes")
    assert terminal.type("release" + ENTER).finish() == 0
    assert ws.json("list")["data"]["packages"][0]["items"] == ["skills/release-notes"]
    assert Terminal(ws, "uninstall", "-i").expect("1 skill").type(ENTER).finish() == 0
    assert skills(ws) == []
    assert "needs a terminal" in ws.refuses("install", STARTER, "-i")


def test_with_no_tool_detected_those_of_the_machine_are_offered(ws, lab):
    lab.home.write({".cursor/": ""})
    terminal = Terminal(ws, "install", STARTER).expect("[x] cursor").expect("Enter takes")
    assert terminal.type(ENTER).finish() == 0
    assert ws.has(".cursor/rules/shell.mdc")
    assert "cursor" in ws.read(".openpackage/openpackage.yml")


@pytest.mark.parametrize(("keys", "status"), [("y\r", 0), ("\r", 1), (CTRL_C, -signal.SIGINT)])
def test_consent_is_asked_for(ws, lab, keys, status):
    hooks = (STARTER / "hooks/hooks.json").read_text()
    remote = lab.package("kit", {"hooks/hooks.json": hooks})
    remote.commit()
    terminal = Terminal(ws.write({".claude/": ""}), "install", remote.url)
    assert terminal.expect("git status").expect("Allow? [y/N]").type(keys).finish() == status
    assert ws.has(".claude/settings.json") == ws.has(".openpackage") == (status == 0)


@pytest.mark.parametrize(("args", "env"), [(["--yes"], {}), ([], {"CI": "true"})])
def test_yes_and_ci_never_prompt(ws, args, env):
    terminal = Terminal(ws, "install", STARTER, *args, env=env)
    assert terminal.finish() == 1 and "--platforms" in terminal.screen


def test_colour_is_for_terminals_and_tables_fit(ws):
    assert "\033" not in ws.run("install", STARTER, "--platforms", "claude").output
    coloured = Terminal(ws, "list", columns=50)
    plain = Terminal(ws, "list", columns=50, env={"NO_COLOR": "1"})
    assert coloured.finish() == plain.finish() == 0
    assert "\033[1m" in coloured.screen and "\033" not in plain.screen
    row = plain.screen.splitlines()[0]
    assert row.startswith("starter") and row.endswith("…") and len(row) == 50


def test_a_fetch_shows_progress_and_a_large_install_a_summary(ws, lab):
    entries = [{"name": f"p{n}", "source": f"./p{n}"} for n in range(30)]
    files = {f"p{n}/skills/s{n}/SKILL.md": skill(f"s{n}") for n in range(30)}
    market = lab.folder("big", {".claude-plugin/marketplace.json": {"plugins": entries}, **files})
    market.commit()
    terminal = Terminal(ws.write({".claude/": ""}), "install", market.url, "--plugins", "*")
    assert terminal.finish() == 0
    assert "Fetching" in terminal.screen and ": 30 skills" in terminal.screen
    assert terminal.screen.count("\n") < 6
