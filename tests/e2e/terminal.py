"""Runs outfit on a pseudo-terminal, as a person would."""

import contextlib
import fcntl
import os
import pty
import select
import struct
import subprocess
import termios

from harness import OUTFIT

DOWN, ENTER, CTRL_A, CTRL_C, ESCAPE = "\033[B", "\r", "\x01", "\x03", "\033"
PATIENCE = 60


class Terminal:
    def __init__(self, folder, *args, columns=100, env=None):
        self.master, self.slave = pty.openpty()
        fcntl.ioctl(self.slave, termios.TIOCSWINSZ, struct.pack("HHHH", 40, columns, 0, 0))
        self.settings = termios.tcgetattr(self.slave)
        self.raw = b""
        self.read_up_to = 0
        self.child = subprocess.Popen(
            [OUTFIT, *map(str, args)],
            cwd=folder,
            env=folder.lab.env | {"TERM": "xterm"} | (env or {}),
            stdin=self.slave,
            stdout=self.slave,
            stderr=self.slave,
            start_new_session=True,
            preexec_fn=lambda: fcntl.ioctl(0, termios.TIOCSCTTY, 0),
        )

    @property
    def screen(self):
        return self.raw.decode(errors="replace")

    def read(self, seconds):
        if not select.select([self.master], [], [], seconds)[0]:
            return False
        self.raw += os.read(self.master, 65536)
        return True

    def expect(self, text):
        while (found := self.raw.find(text.encode(), self.read_up_to)) < 0:
            assert self.read(PATIENCE), f"never saw {text!r} in:\n{self.screen}"
        self.read_up_to = found + len(text)
        return self

    def type(self, keys):
        os.write(self.master, keys.encode())
        return self

    def finish(self):
        """Waits for the exit status, and checks that the terminal is as it was."""
        for _ in range(PATIENCE * 50):
            if not self.read(0.02) and self.child.poll() is not None:
                break
        with contextlib.suppress(ProcessLookupError):
            self.child.kill()
        while self.read(0):
            pass
        assert termios.tcgetattr(self.slave) == self.settings
        assert self.screen.count("\033[?25l") == self.screen.count("\033[?25h")
        os.close(self.master)
        os.close(self.slave)
        return self.child.wait()
