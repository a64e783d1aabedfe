"""Every write point of every writing command is killed, or finds the disk full."""

import itertools
import signal

import pytest
from faults import INJECTED, preload
from harness import skill

USERS_FILES = {
    "CLAUDE.md": "My own words.\n",
    ".mcp.json": '{\n  // Mine.\n  "mcpServers": {}\n}\n',
    ".claude/rules/mine.md": "Mine.\n",
}
FIRST = {
    "openpackage.yml": "name: kit\nversion: 1.0.0\n",
    "AGENTS.md": "First.\n",
    "mcp.jsonc": {"mcpServers": {"docs": {"type": "http", "url": "https://example.invalid/1"}}},
    "rules/changed.md": "First.\n",
    "skills/dropped/SKILL.md": skill("dropped"),
}
SECOND = {
    "AGENTS.md": "Second.\n",
    "rules/changed.md": "Second.\n",
    "skills/dropped/SKILL.md": None,
    "skills/added/SKILL.md": skill("added"),
}
COMMANDS = {
    "install": ["install", "../kit"],
    "update": ["update"],
    "uninstall": ["uninstall", "kit"],
    "undo": ["undo"],
}


class Scenario:
    """A workspace that is ready for one command, and can be made ready again."""

    def __init__(self, lab, verb, file_system="native"):
        self.lab = lab
        self.verb = verb
        self.file_system = file_system
        self.builds = 0
        self.last_point = 1  # Before the commit, once it is known.
        self.build()
        self.old = self.ws.snapshot()
        self.run()
        self.new = self.ws.snapshot()
        assert self.new != self.old
        self.build()

    def build(self):
        self.builds += 1
        package = self.lab.folder(f"{self.builds}/kit", FIRST)
        self.ws = self.lab.workspace(f"{self.builds}/project", USERS_FILES)
        if self.verb != "install":
            self.ws.run("install", "../kit")
        if self.verb in ("update", "undo"):
            package.write(SECOND)
        if self.verb == "undo":
            self.ws.run("update")

    def environment(self, *fault):
        settings = {
            "native": {},
            "no-exchange": {"FAULT_BASIC_FS": "links"},
            "no-links": {"FAULT_BASIC_FS": "no-links"},
            "second-mount": {"FAULT_MOUNT": str(self.ws / ".claude")},
        }
        return preload(*fault, **settings[self.file_system])

    def run(self, *fault):
        return self.ws.run(
            *COMMANDS[self.verb], env=self.environment(*fault), status=None if fault else 0
        )

    def recover(self, *fault):
        env = self.environment(*fault)
        return self.ws.run("undo", "--list", env=env, status=None if fault else 0)

    def assert_no_file_is_torn(self):
        for name, found in self.ws.snapshot().items():
            if name in self.old or name in self.new:
                assert found in (self.old.get(name, 0), self.new.get(name, 0)), name

    def outcome(self):
        """Checks that the workspace is wholly old or wholly new, and makes it old again."""
        found = self.ws.snapshot()
        if found == self.new:
            self.build()
            return "new"
        assert found == self.old
        return "old"

    def each_point(self, fault):
        for point in itertools.count(1):
            result = self.run(fault, point)
            if INJECTED not in result.stderr:
                assert point > 10
                assert self.outcome() == "new"
                return
            yield result


CASES = [(verb, "native") for verb in COMMANDS] + [
    ("update", "no-exchange"),
    ("update", "no-links"),
    ("update", "second-mount"),
    ("undo", "second-mount"),
]


@pytest.mark.parametrize(("verb", "file_system"), CASES)
def test_a_kill_leaves_all_or_nothing(lab, verb, file_system):
    scenario = Scenario(lab, verb, file_system)
    outcomes = set()
    for result in scenario.each_point("kill"):
        assert result.returncode == -signal.SIGKILL
        scenario.assert_no_file_is_torn()
        assert "warning" not in scenario.recover().output
        outcomes.add(scenario.outcome())
    assert outcomes == {"old", "new"}


@pytest.mark.parametrize(("verb", "file_system"), CASES)
def test_a_failed_write_leaves_all_or_nothing(lab, verb, file_system):
    scenario = Scenario(lab, verb, file_system)
    for result in scenario.each_point("full"):
        if result.returncode != 0:
            assert result.returncode == 1
            assert "No space left" in result.stderr
        if verb == "undo":  # An undo that has begun is carried on by the next command.
            scenario.recover()
            assert scenario.outcome() == "new" or result.returncode == 1
        else:
            assert scenario.outcome() == ("new" if result.returncode == 0 else "old")


@pytest.mark.parametrize("verb", ["install", "update"])
def test_a_disk_that_stays_full(lab, verb):
    scenario = Scenario(lab, verb)
    for result in scenario.each_point("stays-full"):
        scenario.assert_no_file_is_torn()
        scenario.recover()
        assert scenario.outcome() == ("new" if result.returncode == 0 else "old")


def test_ctrl_c_needs_no_recovery(lab):
    scenario = Scenario(lab, "install")
    outcomes = []
    for result in scenario.each_point("interrupt"):
        assert result.returncode == -signal.SIGINT
        outcomes.append(scenario.outcome())
    assert outcomes[0] == "old"
    assert outcomes[-1] == "new"


@pytest.mark.parametrize("fault", ["kill", "full"])
@pytest.mark.parametrize("verb", ["install", "update"])
def test_recovery_can_be_interrupted(lab, verb, fault):
    scenario = Scenario(lab, verb)
    for point in itertools.count(1):
        kill_just_before_commit(scenario)
        result = scenario.recover(fault, point)
        scenario.assert_no_file_is_torn()
        scenario.recover()
        assert scenario.outcome() == "old"
        if INJECTED not in result.stderr:
            assert point > 10
            return


def kill_just_before_commit(scenario):
    """Leaves every file new, and the run uncommitted."""
    for point in itertools.count(scenario.last_point):
        assert INJECTED in scenario.run("kill", point).stderr
        if scenario.ws.snapshot() == scenario.new:
            scenario.last_point = point
            return
        scenario.recover()


def test_an_edit_after_a_kill_survives_recovery(lab):
    scenario = Scenario(lab, "install")
    kill_just_before_commit(scenario)
    ws = scenario.ws.write({"CLAUDE.md": "Later.\n", ".claude/skills/dropped/mine.txt": "Mine.\n"})
    assert "CLAUDE.md" in scenario.recover().output
    assert ws.read("CLAUDE.md") == "Later.\n"
    assert ws.read("CLAUDE.md.outfit-orig") == USERS_FILES["CLAUDE.md"]
    assert ws.has(".claude/skills/dropped/mine.txt")
    assert not ws.has(".claude/skills/dropped/SKILL.md")


def test_a_moved_project_recovers(lab):
    scenario = Scenario(lab, "update")
    kill_just_before_commit(scenario)
    scenario.ws.path = scenario.ws.path.rename(scenario.ws.path.with_name("moved"))
    assert "rolled back" in scenario.recover().output
    assert scenario.outcome() == "old"


def test_undo_after_a_kill_takes_back_only_that_run(lab):
    scenario = Scenario(lab, "update")
    kill_just_before_commit(scenario)
    scenario.ws.run("undo")
    assert scenario.outcome() == "old"


def test_a_dry_run_does_not_recover(lab):
    scenario = Scenario(lab, "update")
    kill_just_before_commit(scenario)
    before = scenario.ws.snapshot(skip=())
    assert "interrupted" in scenario.ws.run("install", "--dry-run").output
    assert scenario.ws.snapshot(skip=()) == before
