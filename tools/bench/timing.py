"""Runs commands in throw-away workspaces, and times them."""

import itertools
import mmap
import os
import shutil
import statistics
import subprocess
import time
from collections import defaultdict
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path

Command = Sequence[str | Path]
WARM_MEGABYTES = 70  # About what 402 skills take, with their files in the page cache.


@dataclass
class Trial:
    """A command that is ready to be timed."""

    folder: Path
    command: Command
    env: dict[str, str] = field(default_factory=dict)
    times_itself: bool = False  # It prints its milliseconds.


@dataclass
class Figure:
    ms: float
    megabytes: float

    def cells(self) -> list[str]:
        return [ms(self.ms), f"{self.megabytes:.0f} MB"]


class Stage:
    """A scratch folder, with the environment that every timed program gets."""

    def __init__(self, root: Path, path: str) -> None:
        self.root = root
        self.log = root / "log"
        self.numbers = itertools.count()
        self.samples: dict[tuple[str, ...], list[float]] = defaultdict(list)
        self.env = {
            "PATH": path,
            "HOME": str(self.folder()),
            "LANG": "C.UTF-8",
            "CI": "1",
            "DO_NOT_TRACK": "1",
            "GIT_CONFIG_COUNT": "1",  # No git gc goes on working behind a timing.
            "GIT_CONFIG_KEY_0": "gc.auto",
            "GIT_CONFIG_VALUE_0": "0",
            "GIT_AUTHOR_NAME": "bench",
            "GIT_AUTHOR_EMAIL": "bench@example.invalid",
            "GIT_COMMITTER_NAME": "bench",
            "GIT_COMMITTER_EMAIL": "bench@example.invalid",
        }

    def folder(self) -> Path:
        folder = self.root / str(next(self.numbers))
        folder.mkdir()
        return folder

    def workspace(self) -> Path:
        folder = self.folder()
        self.run(folder, ["git", "init", "-q"])
        return folder

    def commit(self, folder: Path) -> str:
        """Packed, as a server keeps it."""
        for words in (["init"], ["add", "-A"], ["commit", "-m", "change"], ["repack", "-d"]):
            self.run(folder, ["git", *words])
        return folder.as_uri()

    def run(self, folder: Path, command: Command, env: dict[str, str] | None = None) -> float:
        """Milliseconds of wall-clock time, from just before the program starts to its end."""
        program = shutil.which(command[0], path=self.env["PATH"])
        if program is None:
            raise SystemExit(f"bench: {command[0]} is not installed")
        with self.log.open("w") as output:
            started = time.perf_counter()
            status = subprocess.call(
                [program, *command[1:]],
                cwd=folder,
                env=self.env | (env or {}),
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
            )
            elapsed = time.perf_counter() - started
        if status != 0:
            words = " ".join(map(str, command))[:200]
            raise SystemExit(
                f"bench: {words} exited with {status}:\n{self.log.read_text()[-2000:]}"
            )
        return elapsed * 1000

    def output(self, folder: Path, command: Command) -> str:
        self.run(folder, command)
        return self.log.read_text()

    def time(self, key: tuple[str, ...], folder: Path, command: Command) -> None:
        self.samples[key].append(self.sample(Trial(folder, command)))

    def median(self, *key: str) -> float:
        return statistics.median(self.samples[key])

    def peak_megabytes(self, trial: Trial) -> float:
        """Of the largest process that the trial starts."""
        report = self.root / "peak"
        self.run(trial.folder, ["time", "-f", "%M", "-o", report, *trial.command], trial.env)
        return int(report.read_text()) * 1024 / 1e6

    def sample(self, trial: Trial, scale: int = 1) -> float:
        os.sync()
        warm_memory(WARM_MEGABYTES * scale)
        elapsed = self.run(trial.folder, trial.command, trial.env)
        return float(self.log.read_text()) if trial.times_itself else elapsed

    def measure(self, prepare: Callable[[], Trial], rounds: int, scale: int = 1) -> Figure:
        """The run that finds the peak memory also warms the caches."""
        megabytes = self.peak_megabytes(prepare())
        samples = [self.sample(prepare(), scale) for _ in range(rounds)]
        return Figure(statistics.median(samples), megabytes)

    def clear(self) -> None:
        """Many at a time, as a file system that discards freed blocks makes each deletion wait."""
        removals = [["rm", "-rf", str(path)] for path in self.root.iterdir()]
        with ThreadPoolExecutor(32) as pool:
            pool.map(subprocess.call, removals)


def warm_memory(megabytes: int) -> None:
    """A virtual machine may have handed its free pages back to the host. Fetching them again can
    double a time, and whether it happens is chance, so it is made to happen beforehand."""
    mmap.mmap(-1, megabytes << 20, mmap.MAP_PRIVATE | mmap.MAP_POPULATE).close()


def tool_outputs(workspace: Path) -> list[Path]:
    """What was written for the tools, leaving out each installer's own folder."""
    own = {".git", ".openpackage", ".ruler", ".rulesync"}
    return [path for path in sorted(workspace.iterdir()) if path.name not in own]


def count_files(paths: Sequence[Path]) -> int:
    return sum(path.is_file() + sum(len(files) for _, _, files in os.walk(path)) for path in paths)


def print_table(title: str, header: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
    print(f"\n### {title}\n")
    for cells in (header, ["---"] * len(header), *rows):
        print("| " + " | ".join(cells) + " |", flush=True)


def ms(value: float) -> str:
    return f"{value:.1f} ms" if value < 100 else f"{value:,.0f} ms"


def verdict(target: str, met: bool) -> str:
    return f"{target}: {'met' if met else '**missed**'}"
