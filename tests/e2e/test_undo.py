"""Undo, two outfits at once, and a .state/ that was not made here."""

import os
import shutil
import signal
import subprocess

import pytest
from faults import preload
from harness import OUTFIT, skill

RULE = ".claude/rules/style.md"
STATE = ".openpackage/.state"


@pytest.fixture
def kit(lab, ws):
    ws.write({"CLAUDE.md": "Mine.\n"})
    files = {"AGENTS.md": "Ours.\n", "rules/style.md": "v0\n", "skills/s/SKILL.md": skill("s")}
    return lab.package("kit", files)


def journals(ws):
    return sorted((ws / STATE).glob("*/undo-*/journal"))


def test_undoing_the_first_run_leaves_nothing(ws, kit):
    before = ws.snapshot(skip=())
    ws.run("install", kit)
    assert RULE in ws.json("undo")["data"]["removed"]
    assert ws.snapshot(skip=()) == before
    assert "nothing to undo" in ws.refuses("undo")


def test_ten_runs_are_undone_one_by_one(ws, kit):
    states = []
    for version in range(12):
        kit.write({"rules/style.md": f"v{version}\n"})
        ws.run("install", kit)
        states.append(ws.snapshot())
    ws.run("install")  # With nothing to do, it is no run.
    assert len(ws.json("undo", "--list")["data"]["runs"]) == len(journals(ws)) == 10
    for state in reversed(states[1:-1]):
        ws.run("undo")
        assert ws.snapshot() == state
    assert "nothing to undo" in ws.refuses("undo")


def test_undo_brings_back_what_force_replaced(ws, kit):
    ws.run("install", kit)
    ws.write({RULE: "Edited.\n"})
    (ws / RULE).chmod(0o600)
    ws.run("install", "--force")
    assert ws.read(RULE) == "v0\n"
    ws.run("undo")
    assert ws.read(RULE) == "Edited.\n"
    assert (ws / RULE).stat().st_mode & 0o777 == 0o600


@pytest.mark.parametrize("path", [RULE, "CLAUDE.md", ".claude/skills/s/mine.txt"])
def test_undo_refuses_to_destroy_later_work(ws, kit, path):
    ws.run("install", kit)
    ws.write({path: "Later.\n"})
    assert path in ws.refuses("undo")
    ws.run("undo", "--keep-edits")
    assert ws.read(path) == "Later.\n"
    assert not ws.has(".claude/skills/s/SKILL.md")


def test_undo_sees_an_edit_with_the_same_size_and_time(ws, kit):
    ws.run("install", kit)
    status = (ws / RULE).stat()
    ws.write({RULE: "v9\n"})
    os.utime(ws / RULE, ns=(status.st_atime_ns, status.st_mtime_ns))
    assert RULE in ws.refuses("undo")


def test_undo_refuses_to_replace_a_file_made_again(ws, kit):
    ws.run("install", kit)
    ws.run("uninstall", "kit")
    ws.write({RULE: "Mine now.\n"})
    assert RULE in ws.refuses("undo")


def test_undo_takes_files_that_git_wrote_again_or_the_user_deleted(ws, kit):
    before = ws.snapshot()
    ws.run("install", kit)
    text = ws.read("CLAUDE.md")
    ws.write({"CLAUDE.md": None, RULE: None}).write({"CLAUDE.md": text})
    ws.run("undo")
    assert ws.snapshot() == before


def test_a_dry_undo_changes_nothing(ws, kit):
    ws.run("install", kit)
    before = ws.snapshot(skip=())
    assert RULE in ws.run("undo", "--dry-run").stdout
    assert ws.snapshot(skip=()) == before


def test_undo_in_user_scope_follows_linked_dotfiles(lab, ws, kit):
    dotfiles = lab.folder("dotfiles", {"CLAUDE.md": "Mine.\n"})
    (lab.home / ".claude").symlink_to(dotfiles)
    before = dotfiles.snapshot()
    ws.run("install", kit, "-g", "--platforms", "claude")
    assert dotfiles.has("skills/s/SKILL.md")
    ws.run("undo", "-g")
    assert dotfiles.snapshot() == before


def test_state_ignores_itself(ws, kit):
    ws.run("install", kit)
    ws.commit()
    assert ".state" not in ws.git("ls-files")


def test_a_read_only_folder_changes_nothing(lab, ws, kit):
    ws.write({".claude/skills/": ""})
    (ws / ".claude/skills").chmod(0o555)
    before = ws.snapshot(skip=())
    as_user = ["setpriv", "--bounding-set=-dac_override"] if os.geteuid() == 0 else []
    result = lab.spawn([*as_user, OUTFIT, "install", kit], ws.path)
    assert result.returncode == 1
    assert ".claude/skills/s: Permission denied" in result.stderr
    assert ws.snapshot(skip=()) == before


def start(ws, *args, env=None):
    return subprocess.Popen(
        [OUTFIT, *args],
        cwd=ws.path,
        env=ws.lab.env | (env or {}),
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    )


def start_and_pause(ws, *args):
    """An outfit that has planned, and stands still at its first write."""
    process = start(ws, *args, env=preload("pause", 1))
    assert os.WIFSTOPPED(os.waitpid(process.pid, os.WUNTRACED)[1])
    return process


def test_a_second_outfit_waits_and_says_so(lab, ws, kit):
    first = start_and_pause(ws, "install", kit)
    second = start(ws, "install", lab.package("other", {"rules/other.md": "Other.\n"}))
    try:
        assert "Waiting for another outfit" in second.stdout.readline()
    finally:
        first.send_signal(signal.SIGCONT)
    for process in (first, second):
        output = process.communicate()[0]
        assert process.returncode == 0, output
    manifest = ws.read(".openpackage/openpackage.yml")
    assert "kit" in manifest
    assert "other" in manifest


@pytest.mark.parametrize("path", ["CLAUDE.md", RULE])
def test_a_file_changed_during_the_run_is_not_overwritten(ws, kit, path):
    process = start_and_pause(ws, "install", kit)
    ws.write({path: "Meanwhile.\n"})
    process.send_signal(signal.SIGCONT)
    assert "changed by another program" in process.communicate()[0]
    assert process.returncode == 1
    assert ws.read(path) == "Meanwhile.\n"
    assert not ws.has(".openpackage")
    assert not ws.has(".claude/skills")


def test_a_power_cut_is_not_taken_for_an_edit(ws, kit):
    ws.run("install", kit)
    status = (ws / RULE).stat()
    ws.write({RULE: ""})
    os.utime(ws / RULE, ns=(status.st_atime_ns, status.st_mtime_ns))
    lines = journals(ws)[0].read_text().split("\n")
    time, _, label = lines[1].split(" ", 2)
    journals(ws)[0].write_text("\n".join([lines[0], f"{time} earlier-boot {label}", *lines[2:]]))
    ws.run("install")
    assert ws.read(RULE) == "v0\n"


def test_a_moved_project_keeps_its_history(ws, kit):
    before = ws.snapshot()
    ws.run("install", kit)
    ws.path = ws.path.rename(ws.path.with_name("moved"))
    ws.run("undo")
    assert ws.snapshot() == before


def test_a_copy_starts_with_no_history(lab, ws, kit):
    ws.run("install", kit)
    shutil.copytree(ws, lab.root / "copy")
    copy = lab.workspace("copy")
    assert "nothing to undo" in copy.refuses("undo")
    copy.run("uninstall", "kit")
    assert len(journals(copy)) == 1
    assert ws.has(RULE)


def test_a_committed_journal_is_never_replayed(ws, kit):
    ws.run("install", kit)
    run = journals(ws)[0].parent
    run.rename(run.with_name("work"))
    ws.commit()
    ws.git("add", "-f", STATE)
    ws.commit()
    clone = ws.clone("clone")
    before = clone.snapshot()
    assert list((clone / STATE).glob("*/work/journal"))
    assert clone.json("undo", "--list")["data"]["runs"] == []
    assert clone.snapshot() == before
    assert "another copy" in clone.run("uninstall", "kit").output


@pytest.mark.parametrize("path", ["../victim", "ABSOLUTE", ".git/hooks/victim", "link/victim"])
def test_a_doctored_journal_cannot_leave_the_project(lab, ws, kit, path):
    ws.write({".git/hooks/": ""})
    (ws / "link").symlink_to("..")
    ws.run("install", kit)
    path = path.replace("ABSOLUTE", str(lab.root / "victim"))
    journal = journals(ws)[0]
    journal.write_text(journal.read_text().replace("\nend\n", f"\nremove 99 0 0 - {path}\nend\n"))
    journal.with_name("99.old").write_text("planted")
    assert ws.json("undo", status=1)["error"]["code"] == "UNSAFE"
    assert not ws.has(path)


@pytest.mark.parametrize("link", [STATE, f"{STATE}/.gitignore"])
def test_a_link_in_state_is_not_followed(lab, ws, kit, link):
    outside = lab.folder("outside", {"file": "Keep.\n"})
    (ws / link).parent.mkdir(parents=True)
    (ws / link).symlink_to(outside if link == STATE else outside / "file")
    ws.run("install", kit)
    assert outside.snapshot() == {"file": (b"Keep.\n", False)}
    ws.run("undo")


def test_a_linked_openpackage_must_stay_in_the_project(lab, ws, kit):
    outside = lab.folder("outside")
    (ws / ".openpackage").symlink_to(outside)
    assert "link" in ws.refuses("install", kit)
    assert outside.snapshot() == {}
