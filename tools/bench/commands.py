"""Every other command and kind of source, on a small and on a large workspace."""

import shutil
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from inputs import write
from scenes import Scene, add_line
from timing import Figure, Trial, print_table, verdict

READ_MS = 10
WRITE_MS = 25

COPYING_PLUGIN = """\
#!/bin/sh
case $1 in
describe) echo '{"id": "copier", "version": "1.0.0", "stages": ["plan"]}' ;;
plan) echo '[{"op": "copy", "from": "%s", "path": "vendor/kit"}]' ;;
esac
"""


@dataclass
class Job:
    name: str
    limit: int | str  # Milliseconds on the small workspace, or the program that it waits for.
    prepare: Callable[[Scene], Trial]
    grows: bool = False  # The large input is ten times the small one.


def reading(*words: str) -> Job:
    return Job(
        f"`{' '.join(words)}`", READ_MS, lambda scene: Trial(scene.settled, ["outfit", *words])
    )


def writing(*words: str) -> Job:
    return Job(
        f"`{' '.join(words)}`", WRITE_MS, lambda scene: Trial(scene.installed(), ["outfit", *words])
    )


def from_folder(scene: Scene) -> Trial:
    return Trial(scene.stage.workspace(), scene.install(scene.package))


def from_git_cold(scene: Scene) -> Trial:
    return scene.cold(scene.stage.workspace(), scene.install(scene.repository))


def from_git_cached(scene: Scene) -> Trial:
    return Trial(scene.clone_of(scene.with_git_package), ["outfit", "install"])


def from_tarball(scene: Scene) -> Trial:
    return scene.cold(scene.stage.workspace(), scene.install(scene.tarball))


def from_npm(scene: Scene) -> Trial:
    return scene.cold(scene.stage.workspace(), scene.install(scene.npm_package))


def restore_cold(scene: Scene) -> Trial:
    return scene.cold(scene.clone_of(scene.with_many_git_packages), ["outfit", "install"])


def restore_cached(scene: Scene) -> Trial:
    return Trial(scene.clone_of(scene.with_many_git_packages), ["outfit", "install"])


def for_every_tool(scene: Scene) -> Trial:
    install = ["outfit", "install", str(scene.plugin_for_every_tool)]
    return Trial(scene.stage.workspace(), [*install, "--platforms", *scene.every_tool])


def bmad(scene: Scene) -> Trial:
    return Trial(scene.stage.workspace(), [*scene.install(scene.bmad), "-y"])


def update_folder(scene: Scene) -> Trial:
    workspace = scene.installed(scene.editable_repository)
    add_line(scene.editable_repository / scene.skill)
    return Trial(workspace, ["outfit", "update"])


def update_git(scene: Scene) -> Trial:
    workspace = scene.installed(scene.editable_repository.as_uri())
    add_line(scene.editable_repository / scene.skill)
    scene.stage.commit(scene.editable_repository)
    return Trial(workspace, ["outfit", "update"])


def diff(scene: Scene) -> Trial:
    return Trial(scene.edited(), ["outfit", "diff"])


def why(scene: Scene) -> Trial:
    return Trial(scene.settled, ["outfit", "why", f".claude/{scene.skill}"])


def view(scene: Scene) -> Trial:
    return Trial(scene.settled, ["outfit", "view", scene.package])


def keep(scene: Scene) -> Trial:
    return Trial(scene.edited(), ["outfit", "keep", f".claude/{scene.skill}"])


def sync(scene: Scene) -> Trial:
    """The source has to lie within the project for an edit to go back to it."""
    workspace = scene.stage.workspace()
    shutil.copytree(scene.package, workspace / "kit", ignore=shutil.ignore_patterns(".git"))
    scene.stage.run(workspace, scene.install("./kit"))
    add_line(workspace / ".claude" / scene.skill)
    return Trial(workspace, ["outfit", "sync"])


def take_in(scene: Scene) -> Trial:
    workspace = scene.stage.workspace()
    shutil.copytree(scene.settled / ".claude", workspace / ".claude")
    (workspace / ".codex").mkdir()
    return Trial(workspace, ["outfit", "import", "-y"])


def pack(scene: Scene) -> Trial:
    return Trial(scene.stage.folder(), ["outfit", "pack", scene.package])


def external_plugin(scene: Scene) -> Trial:
    program = scene.stage.folder() / "outfit-installer-copier"
    write(program, COPYING_PLUGIN % Path(scene.package, "skills"))
    program.chmod(0o755)
    path = {"PATH": f"{program.parent}:{scene.stage.env['PATH']}"}
    return Trial(scene.stage.workspace(), ["outfit", "installers", "run", "copier", "-y"], path)


def detection(scene: Scene) -> Trial:
    return Trial(scene.settled, ["outfit-bench-detect"], times_itself=True)


SOURCES = [
    Job("Install from a folder", WRITE_MS, from_folder),
    Job("Install from git, cold", "git", from_git_cold),
    Job("Install from git, locked and cached", WRITE_MS, from_git_cached),
    Job("Install from a tarball", WRITE_MS, from_tarball),
    Job("Install from npm", "curl", from_npm),
]
JOBS = [
    *SOURCES,
    Job("Restore 5 or 50 git packages, cold", "git", restore_cold, grows=True),
    Job("Restore 5 or 50 git packages, cached", WRITE_MS, restore_cached, grows=True),
    Job("1 or 10 plugins' worth to all 87 tools", "no limit", for_every_tool, grows=True),
    Job("BMAD, 29 or 290 skills", WRITE_MS, bmad, grows=True),
    Job("An external plugin that copies the skills", "the plugin", external_plugin),
    Job("`update`, one file of a folder changed", WRITE_MS, update_folder),
    Job("`update`, one file changed in git", "git", update_git),
    writing("uninstall", "kit"),
    writing("undo"),
    Job("`keep`", WRITE_MS, keep),
    Job("`sync`, one copy edited", WRITE_MS, sync),
    Job("`import`", WRITE_MS, take_in),
    Job("`pack`", WRITE_MS, pack),
    *(reading(word) for word in ("install", "update", "sync", "status", "list", "outdated")),
    Job("`diff`, one copy edited", READ_MS, diff),
    Job("`why`", READ_MS, why),
    Job("`view`", READ_MS, view),
    *(reading(word) for word in ("audit", "validate", "doctor")),
    reading("platforms", "list"),
    reading("installers", "list"),
    Job("Detection through the library", READ_MS, detection),
]


def measure(job: Job, scene: Scene, rounds: int) -> Figure:
    return scene.stage.measure(lambda: job.prepare(scene), rounds, max(scene.scale, 1))


def judge(job: Job, small: Figure) -> str:
    if isinstance(job.limit, str):
        return job.limit if job.limit == "no limit" else f"waits for {job.limit}"
    return verdict(f"{job.limit} ms", small.ms <= job.limit)


def run(small: Scene, large: Scene, rounds: int, matching: str) -> list[tuple[str, Figure, Figure]]:
    """Gives the figures of the jobs that grow tenfold."""
    rows, grown = [], []
    for job in JOBS:
        if matching.lower() not in job.name.lower():
            continue
        first, second = measure(job, small, rounds), measure(job, large, rounds)
        rows.append([job.name, *first.cells(), judge(job, first), *second.cells()])
        if job.grows:
            grown.append((job.name, first, second))
    header = ["Job", "Small", "Memory", "Limit when small", "Large", "Memory"]
    print_table("Every command", header, rows)
    return grown
