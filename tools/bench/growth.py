"""What size costs: each install at ten times the files, and a small one into a huge workspace."""

from collections.abc import Iterator
from functools import partial

import commands
import inputs
import peers
from scenes import Scene
from timing import Figure, Stage, Trial, ms, print_table, verdict

MOST_GROWTH = 12
TENFOLD_ROUNDS = 3  # Each writes up to 22,000 files.

Growth = tuple[str, Figure, Figure]


def fresh(stage: Stage, job: peers.Job) -> Trial:
    return Trial(stage.workspace(), job.outfit)


def installs(large: Scene, huge: Scene, rounds: int) -> Iterator[Growth]:
    stage, few = large.stage, min(rounds, TENFOLD_ROUNDS)
    once, tenfold = (peers.jobs(inputs.made_sources(stage.folder(), scale)) for scale in (1, 10))
    for job, grown in zip(once, tenfold, strict=True):
        first = stage.measure(partial(fresh, stage, job), rounds)
        yield job.name, first, stage.measure(partial(fresh, stage, grown), few, huge.scale)
    for source in commands.SOURCES[1:]:
        first = commands.measure(source, large, rounds)
        yield f"{source.name} (402 skills)", first, commands.measure(source, huge, few)


def print_growth(figures: list[Growth]) -> None:
    rows = [
        [
            name,
            *first.cells(),
            *second.cells(),
            verdict(f"{second.ms / first.ms:.1f}x", second.ms <= MOST_GROWTH * first.ms),
        ]
        for name, first, second in figures
    ]
    header = ["Job", "Once", "Memory", "Ten times", "Memory", f"At most {MOST_GROWTH}x"]
    print_table("Ten times the files", header, rows)


def add_to_huge_workspace(small: Scene, huge: Scene, rounds: int) -> None:
    stage, workspace = huge.stage, huge.settled
    plugin = inputs.Author(seed=3).plugin(stage.folder() / "extra", 8, 1, 9)
    install = small.install(plugin)

    def add() -> Trial:
        if (workspace / ".cursor").exists():
            stage.run(workspace, ["outfit", "uninstall", "extra"])
        return Trial(workspace, install)

    no_op = stage.measure(lambda: Trial(workspace, ["outfit", "install"]), rounds)
    alone = stage.measure(lambda: Trial(stage.workspace(), install), rounds)
    added = stage.measure(add, rounds)
    limit = 2 * no_op.ms + alone.ms
    print_table(
        "One plugin into a workspace of 22,000 files",
        [
            "No-op there",
            "The plugin alone",
            "Added there",
            "Memory",
            "Twice the first + the second",
        ],
        [[ms(no_op.ms), ms(alone.ms), *added.cells(), verdict(ms(limit), added.ms < limit)]],
    )
