"""Times build/outfit, and prints the results as Markdown. docs/performance.md has the method."""

import argparse
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import commands
import growth
import inputs
import origins
import peers
from scenes import Scene
from timing import Stage

BUILD = Path(__file__).resolve().parents[2] / "build"
PEERS = BUILD / "peers"
PARTS = ("peers", "commands", "growth")


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="./dev bench", description=__doc__)
    parser.add_argument("--only", choices=PARTS, action="append", help="run just this part")
    parser.add_argument("--job", default="", help="of the commands, those with this in their name")
    parser.add_argument("--rounds", type=int, default=5, help="samples behind each median")
    parser.add_argument(
        "--corpus",
        type=lambda text: Path(text).resolve(),
        help="a folder with checkouts of wshobson/agents, github/awesome-copilot and "
        "PatrickJS/awesome-cursorrules; without it, the inputs are generated",
    )
    parser.add_argument("--isolated", action="store_true", help=argparse.SUPPRESS)
    return parser.parse_args()


def isolate(with_peers: bool) -> None:
    """Installs the peers, then starts again with no network and an empty environment."""
    if with_peers and not (PEERS / "node_modules").is_dir():
        PEERS.mkdir(exist_ok=True)
        command = ["npm", "install", "--silent", "--prefix", str(PEERS), *peers.PEER_PACKAGES]
        subprocess.run(command, check=True)
    folders = [BUILD, BUILD / "release/tools/bench", PEERS / "node_modules/.bin"]
    path = os.pathsep.join([*map(str, folders), os.environ["PATH"]])
    unshare = ["unshare", "-n" if os.geteuid() == 0 else "-rn"]
    os.execvpe("unshare", [*unshare, sys.executable, *sys.argv, "--isolated"], {"PATH": path})


def run(stage: Stage, parts: list[str], arguments: argparse.Namespace) -> None:
    rounds, corpus = arguments.rounds, arguments.corpus
    if "peers" in parts:
        sources = inputs.real_sources(corpus) if corpus else inputs.made_sources(stage.folder())
        peers.run(stage, sources, rounds, BUILD / "performance.svg")
    registry = origins.Registry(stage)
    small, large, huge = (Scene(stage, registry, scale) for scale in (0, 1, 10))
    grown = commands.run(small, large, rounds, arguments.job) if "commands" in parts else []
    if "growth" in parts:
        growth.print_growth([*growth.installs(large, huge, rounds), *grown])
        growth.add_to_huge_workspace(small, huge, rounds)


def main() -> None:
    arguments = parse_arguments()
    parts = arguments.only or list(PARTS)
    if not arguments.isolated:
        isolate("peers" in parts)
    # Outside the checkout, so that no program takes it for part of this repository. Nothing is
    # deleted before the end, as some file systems are slow to create files after that.
    with tempfile.TemporaryDirectory(prefix="outfit-bench-", dir="/var/tmp") as scratch:
        stage = Stage(Path(scratch), os.environ["PATH"])
        run(stage, parts, arguments)
        stage.clear()


main()
