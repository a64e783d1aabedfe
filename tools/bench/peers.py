"""The headline jobs, beside the fastest peer at each and beside `cp -r` of outfit's output."""

import re
import shutil
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import chart
from inputs import Sources, write
from scenes import FOUR_TOOLS, TWO_TOOLS
from timing import Command, Stage, Trial, count_files, ms, print_table, tool_outputs, verdict

PEER_PACKAGES = ["skills@1.7.4", "@intellectronica/ruler@0.3.44", "rulesync@17.0.0"]
REPEAT_TARGET = 80
STATUS_TARGET = 50
MOST_MEGABYTES = 40
RULER = ["ruler", "apply", "--no-backup", "--no-gitignore", "--agents"]
RULESYNC = ["rulesync", "generate", "-t", "claudecode,cursor,copilot,devin", "-f", "rules"]


@dataclass
class Job:
    name: str
    target: int
    outfit: Command
    peer: Command
    prepare_peer: Callable[[Stage, Path], None] = lambda stage, workspace: None
    peer_status: Command | None = None
    under_copy: bool = False


def for_ruler(folders: list[Path]) -> Callable[[Stage, Path], None]:
    def prepare(stage: Stage, workspace: Path) -> None:
        write(workspace / ".ruler/AGENTS.md", "Team\n")
        for folder in folders:
            shutil.copytree(folder, workspace / ".ruler" / folder.name, dirs_exist_ok=True)

    return prepare


def for_rulesync(rules: Path) -> Callable[[Stage, Path], None]:
    """It imports nothing if one `globs` is a list, so those are flattened first."""

    def flatten(found: re.Match[str]) -> str:
        return "globs: " + ",".join(re.findall(r"""[^\s"',]+""", found[1]))

    def prepare(stage: Stage, workspace: Path) -> None:
        for rule in rules.glob("*.mdc"):
            text = re.sub(r"^globs: *\[(.*)\] *$", flatten, rule.read_text(), flags=re.M)
            write(workspace / ".cursor/rules" / rule.name, text)
        stage.run(workspace, ["rulesync", "import", "-t", "cursor", "-f", "rules"])
        shutil.rmtree(workspace / ".cursor")

    return prepare


def jobs(sources: Sources) -> list[Job]:
    def install(source: Path, tools: list[str], *more: str) -> Command:
        return ["outfit", "install", source, "--platforms", *tools, *more]

    parts = [
        path
        for kind in ("skills", "agents")
        for path in sources.marketplace.glob(f"plugins/*/{kind}")
    ]
    add_skills: Command = ["skills", "add", sources.plugin, "-s", "*", "--copy", "-y"]
    return [
        Job(
            "One plugin to 4 tools",
            25,
            install(sources.plugin, FOUR_TOOLS),
            [*add_skills, "-a", "claude-code", "cursor", "codex", "opencode"],
            peer_status=["skills", "list"],
        ),
        Job(
            "402 skills to 2 tools",
            8,
            install(sources.skills, TWO_TOOLS),
            [*RULER, "claude,codex"],
            for_ruler([sources.skills]),
            ["skills", "list"],
            under_copy=True,
        ),
        Job(
            "91 plugins to 4 tools",
            8,
            install(sources.marketplace, FOUR_TOOLS, "--plugins", *sources.plugin_names()),
            [*RULER, ",".join(FOUR_TOOLS), "--subagents"],
            for_ruler(parts),
            ["skills", "list"],
            under_copy=True,
        ),
        Job(
            "257 rules to 4 tools",
            30,
            install(sources.rules, ["claude", "cursor", "copilot", "windsurf"]),
            RULESYNC,
            for_rulesync(sources.rules),
            [*RULESYNC, "--check"],
        ),
    ]


def run_round(stage: Stage, job: Job) -> tuple[int, int]:
    """One sample of everything, interleaved. Gives the files that outfit and the peer wrote."""
    ours, theirs, copy = stage.workspace(), stage.workspace(), stage.folder()
    job.prepare_peer(stage, theirs)
    for phase in ("install", "repeat"):
        stage.time((job.name, phase, "outfit"), ours, job.outfit)
        stage.time((job.name, phase, "peer"), theirs, job.peer)
    stage.time((job.name, "copy"), copy, ["cp", "-r", *tool_outputs(ours), "."])
    if job.peer_status:
        stage.time((job.name, "status", "outfit"), ours, ["outfit", "status", "--check"])
        stage.time((job.name, "status", "peer"), theirs, job.peer_status)
    return count_files(tool_outputs(ours)), count_files(tool_outputs(theirs))


def compare(stage: Stage, job: Job, phase: str, peer: Command, target: int) -> list[str]:
    ours, theirs = (stage.median(job.name, phase, who) for who in ("outfit", "peer"))
    return [
        job.name,
        ms(ours),
        f"{ms(theirs)} ({peer[0]})",
        f"{theirs / ours:.1f}x",
        verdict(f"{target}x", theirs / ours >= target),
    ]


def run(stage: Stage, sources: Sources, rounds: int, picture: Path) -> None:
    header = ["Job", "outfit", "Peer", "Ratio", "Target"]
    installs, repeats, statuses, groups = [], [], [], []
    for job in jobs(sources):
        peak = stage.peak_megabytes(Trial(stage.workspace(), job.outfit))
        ours, theirs = [run_round(stage, job) for _ in range(rounds)][-1]
        copy = stage.median(job.name, "copy")
        own, peer = (stage.median(job.name, "install", who) for who in ("outfit", "peer"))
        bars = [("outfit", own), ("cp -r", copy), (str(job.peer[0]), peer)]
        groups.append(chart.Group(job.name, bars))
        installs.append(
            [
                *compare(stage, job, "install", job.peer, job.target),
                verdict(ms(copy), own < copy) if job.under_copy else ms(copy),
                f"{ours:,} / {theirs:,}",
                verdict(f"{peak:.0f} MB", peak < MOST_MEGABYTES),
            ]
        )
        repeats.append(compare(stage, job, "repeat", job.peer, REPEAT_TARGET))
        if job.peer_status:
            statuses.append(compare(stage, job, "status", job.peer_status, STATUS_TARGET))
    print_table(
        "First install",
        [*header, "`cp -r`", "Files, outfit / peer", f"Under {MOST_MEGABYTES} MB"],
        installs,
    )
    print_table("The same again, unchanged", header, repeats)
    print_table("Status, drift included", header, statuses)
    picture.write_text(chart.draw(groups))
