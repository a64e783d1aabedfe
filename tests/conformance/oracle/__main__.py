"""Ask a real AI coding client, offline, what it loads in a workspace.

    python3 -m oracle CLIENT WORKSPACE [--home DIR] [--prompt TEXT] [--env NAME=VALUE] [--call JSON]

The client is found on PATH and runs in a fresh network namespace (Linux), with
an empty environment, a made-up API key, and throw-away copies of WORKSPACE and
of --home. Its model API is a mock on loopback that records what it is sent.
The workspace is marked as trusted, so its hooks and MCP servers really run and
the file system is not sandboxed: use workspaces whose content you accept.

Prints one JSON object:

    skills, commands, agents  sorted names, the client's built-in ones left out;
                              a name loaded twice is listed twice
    mcp                       names of the servers the client took from its config
    mcp_status                name -> "connected", "failed", ...
    hooks                     the event of each registered hook (claude and codex
                              only; for a portable check, let a SessionStart hook
                              print a marker and look for it in `context`)
    context                   the text of the first main request to the model
    conversation              the text of the next one, which follows --call
    files                     the top of the workspace after the run
    errors                    what the client reported as rejected or broken
    version                   the client's version

Exit status: 0 the client answered, 1 it did not (see `errors`), 2 bad usage,
77 the client or network namespaces are not available here.
"""

from __future__ import annotations

import argparse
import dataclasses
import fcntl
import json
import os
import re
import shutil
import socket
import struct
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

from . import claude, codex, copilot, gemini, opencode, qwen
from .mock_api import MockApi, text_of
from .session import DEFAULT_PROMPT, OracleError, Report, Session
from .support import require_request

EXIT_UNAVAILABLE = 77
CLIENTS: dict[str, Callable[[Session, Report], None]] = {
    "claude": claude.ask,
    "codex": codex.ask,
    "gemini": gemini.ask,
    "opencode": opencode.ask,
    "qwen": qwen.ask,
    "copilot": copilot.ask,
}


def unavailable(message: str) -> int:
    print(f"oracle: {message}", file=sys.stderr)
    return EXIT_UNAVAILABLE


def enter_namespace() -> int:
    """Start this program again without a network and with only PATH set."""
    unshare = ["unshare", "-n" if os.geteuid() == 0 else "-rn"]
    if not shutil.which("unshare") or subprocess.run([*unshare, "true"]).returncode != 0:
        return unavailable("cannot create a network namespace")
    outer = str(os.stat("/proc/self/ns/net").st_ino)
    env = {"PATH": os.environ.get("PATH", os.defpath), "ORACLE_OUTER_NAMESPACE": outer}
    env["PYTHONPATH"] = str(Path(__file__).parents[1])
    os.execvpe("unshare", [*unshare, sys.executable, "-B", "-m", "oracle", *sys.argv[1:]], env)


def in_own_namespace() -> bool:
    here = str(os.stat("/proc/self/ns/net").st_ino)
    return os.environ.get("ORACLE_OUTER_NAMESPACE", here) != here


def bring_up_loopback() -> None:
    set_flags, up = 0x8914, 0x1  # SIOCSIFFLAGS, IFF_UP
    with socket.socket() as probe:
        fcntl.ioctl(probe, set_flags, struct.pack("16sH22x", b"lo", up))


def copy_tree(source: Path, target: Path) -> None:
    """Copy links as links; those that leave the tree keep their destination."""
    source = source.resolve()
    shutil.copytree(source, target, symlinks=True)
    for link in [path for path in target.rglob("*") if path.is_symlink()]:
        original = source / link.relative_to(target)
        destination = Path(os.path.normpath(original.parent / original.readlink()))
        if destination.is_relative_to(source):
            destination = target / destination.relative_to(source)
        link.unlink()
        link.symlink_to(destination)


def inspect(args: argparse.Namespace, binary: str, root: Path) -> tuple[Report, bool]:
    env = {
        "PATH": os.environ["PATH"],
        "HOME": str(root / "home"),
        "TMPDIR": str(root / "tmp"),
        "XDG_RUNTIME_DIR": str(root / "tmp"),
        "LANG": "C.UTF-8",
        "TERM": "xterm-256color",
    }
    for name, _, value in (pair.partition("=") for pair in args.env):
        env[name] = env["HOME"] + value[1:] if value.startswith("~/") else value
    call = json.loads(args.call.replace("$WORKSPACE", str(root / "workspace")))
    session = Session(binary, root, env, MockApi(call), args.prompt, args.timeout, args.start_in)
    (root / "tmp").mkdir(mode=0o700)
    copy_tree(args.workspace, session.workspace)
    if args.home:
        copy_tree(args.home, session.home)
    session.home.mkdir(exist_ok=True)

    report = Report()
    try:
        version = re.search(r"\d+(?:\.\d+)+", session.run("--version"))
        report.version = version[0] if version else ""
        CLIENTS[args.client](session, report)
        report.context = text_of(require_request(session))
        report.conversation = text_of([r for r in session.api.requests if r.get("tools")][1:2])
        answered = True
    except (OracleError, OSError, json.JSONDecodeError) as error:
        report.errors += [str(error), session.stderr[-2000:]]
        answered = False

    def portable(text: str) -> str:
        return text.replace(str(session.workspace), "$WORKSPACE").replace(
            str(session.home), "$HOME"
        )

    report.files = sorted(path.name for path in session.workspace.iterdir())
    report.mcp = list(report.mcp_status)
    for names in (report.skills, report.commands, report.agents, report.mcp, report.hooks):
        names.sort()
    report.context = portable(report.context)
    report.errors = list(dict.fromkeys(portable(e).strip() for e in report.errors if e.strip()))
    return report, answered


def existing_folder(text: str) -> Path:
    if not Path(text).is_dir():
        raise argparse.ArgumentTypeError(f"not a folder: {text}")
    return Path(text)


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("client", choices=CLIENTS)
    parser.add_argument("workspace", type=existing_folder)
    parser.add_argument("--home", type=existing_folder, help="test folder to copy in as HOME")
    parser.add_argument("--start-in", default=".", help="subfolder in which the client starts")
    parser.add_argument("--prompt", default=DEFAULT_PROMPT, help='e.g. "/command arguments"')
    parser.add_argument(
        "--env",
        action="append",
        default=[],
        metavar="NAME=VALUE",
        help="variable for the client; a leading ~/ is the throw-away home",
    )
    parser.add_argument(
        "--call",
        default="null",
        metavar="JSON",
        help='a tool for the model to call: {"name", "arguments"}; $WORKSPACE is expanded',
    )
    parser.add_argument("--timeout", type=float, default=180, help="seconds per client process")
    args = parser.parse_args()

    binary = shutil.which(args.client)
    if not binary:
        return unavailable(f"{args.client} is not on PATH")
    if not in_own_namespace():
        return enter_namespace()
    bring_up_loopback()
    with tempfile.TemporaryDirectory(prefix="oracle-", ignore_cleanup_errors=True) as root:
        report, answered = inspect(args, os.path.abspath(binary), Path(root).resolve())
    print(json.dumps(dataclasses.asdict(report), indent=2))
    return 0 if answered else 1


if __name__ == "__main__":
    sys.exit(main())
