"""Runs one client in throw-away folders, and talks to it."""

from __future__ import annotations

import contextlib
import dataclasses
import fcntl
import itertools
import json
import os
import pty
import queue
import re
import select
import signal
import struct
import subprocess
import tempfile
import termios
import threading
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from .mock_api import Json, MockApi

DUMMY_KEY = "dummy-key-for-the-offline-oracle"
DEFAULT_PROMPT = "oracle probe"
ANSI = re.compile(r"\x1b\[[0-9;?]*[ -/]*[@-~]")


class OracleError(Exception):
    """The client could not be made to answer."""


@dataclasses.dataclass
class Report:
    skills: list[str] = dataclasses.field(default_factory=list)
    commands: list[str] = dataclasses.field(default_factory=list)
    agents: list[str] = dataclasses.field(default_factory=list)
    mcp: list[str] = dataclasses.field(default_factory=list)
    mcp_status: dict[str, str] = dataclasses.field(default_factory=dict)
    hooks: list[str] = dataclasses.field(default_factory=list)
    context: str = ""
    conversation: str = ""
    files: list[str] = dataclasses.field(default_factory=list)
    errors: list[str] = dataclasses.field(default_factory=list)
    version: str = ""


class Process:
    """A client process whose standard output is read line by line."""

    def __init__(self, child: subprocess.Popen[str], timeout: float) -> None:
        self.child = child
        self.deadline = time.monotonic() + timeout
        self.output: queue.Queue[str | None] = queue.Queue()
        self.last_id = 0
        self.notifications: list[Json] = []
        threading.Thread(target=self.pump, daemon=True).start()

    def pump(self) -> None:
        for line in self.child.stdout or ():
            self.output.put(line)
        self.output.put(None)

    def lines(self) -> Iterator[str]:
        while True:
            try:
                line = self.output.get(timeout=max(0, self.deadline - time.monotonic()))
            except queue.Empty:
                raise OracleError("the client timed out") from None
            if line is None:
                raise OracleError("the client ended before it answered")
            yield line

    def messages(self) -> Iterator[Json]:
        return (json.loads(line) for line in self.lines() if line.startswith("{"))

    def send(self, message: Json) -> None:
        with contextlib.suppress(BrokenPipeError):  # the next read reports it
            print(json.dumps(message), file=self.child.stdin, flush=True)

    def call(self, method: str, params: Json) -> Json:
        """One JSON-RPC call."""
        self.last_id += 1
        self.send({"jsonrpc": "2.0", "id": self.last_id, "method": method, "params": params})
        while True:
            message = next(self.messages())
            if "method" in message:
                self.notifications.append(message)
            elif "error" in message:
                raise OracleError(f"{method}: {message['error'].get('message')}")
            elif message.get("id") == self.last_id:
                return message["result"]

    def wait_for(self, wanted: Callable[[Json], bool]) -> Json:
        """The first notification, past or future, that is wanted."""
        while not any(map(wanted, self.notifications)):
            self.notifications.append(next(self.messages()))
        return next(filter(wanted, self.notifications))


@dataclasses.dataclass
class Session:
    """One client, its throw-away folders and its mock API."""

    binary: str
    root: Path
    env: dict[str, str]
    api: MockApi
    prompt: str
    timeout: float
    start_in: str = "."  # below the workspace
    stderr: str = ""  # of the last process

    @property
    def home(self) -> Path:
        return self.root / "home"

    @property
    def workspace(self) -> Path:
        return self.root / "workspace"

    def config_dir(self, variable: str, default: str, below: str = "") -> Path:
        path = Path(self.env.get(variable, self.home / default)) / below
        if not path.resolve().is_relative_to(self.root):
            raise OracleError(f"{variable} must point into ~/, the throw-away home")
        path.mkdir(parents=True, exist_ok=True)
        return path

    @contextlib.contextmanager
    def spawn(
        self, *args: str, stdin: int = subprocess.PIPE, stdout: Any = subprocess.PIPE
    ) -> Iterator[subprocess.Popen[str]]:
        with tempfile.TemporaryFile("w+", dir=self.root, errors="replace") as log:
            child = subprocess.Popen(
                [self.binary, *args],
                cwd=self.workspace / self.start_in,
                env=self.env,
                stdin=stdin,
                stdout=stdout,
                stderr=log,
                encoding="utf-8",
                errors="replace",
                start_new_session=True,
            )
            try:
                yield child
            finally:
                with contextlib.suppress(ProcessLookupError):
                    os.killpg(child.pid, signal.SIGKILL)
                child.wait()
                log.seek(0)
                self.stderr = ANSI.sub("", log.read())

    @contextlib.contextmanager
    def talk(self, *args: str) -> Iterator[Process]:
        with self.spawn(*args) as child:
            yield Process(child, self.timeout)

    def run(self, *args: str) -> str:
        """Standard output, taken through a file: some clients cut pipes short on exit."""
        with tempfile.TemporaryFile("w+", dir=self.root, errors="replace") as out:
            with self.spawn(*args, stdin=subprocess.DEVNULL, stdout=out) as child:
                try:
                    child.wait(self.timeout)
                except subprocess.TimeoutExpired:
                    raise OracleError(f"timed out: {' '.join(args)}") from None
            out.seek(0)
            return ANSI.sub("", out.read())

    def screen(self, *args: str, ready: str, line: str, until: str) -> str:
        """What the client draws on a very large terminal, up to the text `until`.

        Once `ready` is drawn, `line` is typed whenever the client falls silent:
        its input box appears before its commands are loaded.
        """
        keys = itertools.cycle((line.encode(), b"\r"))
        master, slave = pty.openpty()
        fcntl.ioctl(slave, termios.TIOCSWINSZ, struct.pack("HHHH", 5000, 300, 0, 0))
        deadline = time.monotonic() + self.timeout
        drawn = b""
        try:
            with self.spawn(*args, stdin=slave, stdout=slave) as child:
                while until.encode() not in drawn:
                    if select.select([master], [], [], 1)[0]:
                        drawn += os.read(master, 65536)
                    elif child.poll() is not None or time.monotonic() > deadline:
                        shown = ANSI.sub("", drawn.decode("utf-8", "replace"))
                        raise OracleError(f"the terminal never showed {until!r}: {shown[-1500:]}")
                    elif ready.encode() in drawn:
                        os.write(master, next(keys))
        finally:
            os.close(master)
            os.close(slave)
        return ANSI.sub("", drawn.decode("utf-8", "replace"))

    def blank(self) -> Session:
        """The same client with nothing installed, to learn its built-in names."""
        root = self.root / "blank"
        env = {name: value.replace(str(self.root), str(root)) for name, value in self.env.items()}
        session = dataclasses.replace(self, root=root, env=env, prompt=DEFAULT_PROMPT, start_in=".")
        for path in (session.home, session.workspace, root / "tmp"):
            path.mkdir(parents=True, exist_ok=True)
        return session
