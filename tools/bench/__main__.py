"""Times build/outfit, and prints the results as Markdown. docs/performance.md has the method."""

import argparse
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import inputs
import peers
from timing import Stage

BUILD = Path(__file__).resolve().parents[2] / "build"
PEERS = BUILD / "peers"
PARTS = ("peers",)


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="./dev bench", description=__doc__)
    parser.add_argument("--only", choices=PARTS, action="append", help="run just this part")
    parser.add_argument("--rounds", type=int, default=7, help="samples behind each median")
    parser.add_argument(
        "--corpus",
        type=Path,
        help="a folder with checkouts of wshobson/agents, github/awesome-copilot and "
        "PatrickJS/awesome-cursorrules; without it, the inputs are generated",
    )
    parser.add_argument("--isolated", action="store_true", help=argparse.SUPPRESS)
    return parser.parse_args()


def isolate() -> None:
    """Installs the peers, then starts again with no network and an empty environment."""
    if not (PEERS / "node_modules").is_dir():
        PEERS.mkdir(exist_ok=True)
        command = ["npm", "install", "--silent", "--prefix", str(PEERS), *peers.PEER_PACKAGES]
        subprocess.run(command, check=True)
    path = os.pathsep.join([str(BUILD), str(PEERS / "node_modules/.bin"), os.environ["PATH"]])
    unshare = ["unshare", "-n" if os.geteuid() == 0 else "-rn"]
    os.execvpe("unshare", [*unshare, sys.executable, *sys.argv, "--isolated"], {"PATH": path})


def main() -> None:
    arguments = parse_arguments()
    if not arguments.isolated:
        isolate()
    parts = arguments.only or PARTS
    # Outside the checkout, so that no program takes it for part of this repository.
    with tempfile.TemporaryDirectory(prefix="outfit-bench-", dir="/var/tmp") as scratch:
        stage = Stage(Path(scratch), os.environ["PATH"])
        made = inputs.made_sources(stage.folder())
        sources = inputs.real_sources(arguments.corpus.resolve()) if arguments.corpus else made
        if "peers" in parts:
            peers.run(stage, sources, arguments.rounds, BUILD / "bench.json")


main()
