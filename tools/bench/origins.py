"""A folder of content as each kind of remote source: git, a tarball and an npm package."""

import base64
import fcntl
import hashlib
import json
import socket
import struct
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from timing import Stage

SIOCSIFFLAGS = 0x8914
IFF_UP = 1


class QuietHandler(SimpleHTTPRequestHandler):
    def log_message(self, format: str, *args: object) -> None:
        pass


def tarball(stage: Stage, folder: Path) -> Path:
    """Laid out as npm packs."""
    archive = stage.folder() / f"{folder.name}.tgz"
    rename = r"--transform=s,^\.,package,"
    stage.run(folder, ["tar", "--exclude=.git", rename, "-czf", archive, "."])
    return archive


class Registry:
    """An npm registry of static files, on the loopback of the bench's own network namespace."""

    def __init__(self, stage: Stage) -> None:
        with socket.socket() as control:
            fcntl.ioctl(control, SIOCSIFFLAGS, struct.pack("16sH22x", b"lo", IFF_UP))
        self.root = stage.folder()
        server = ThreadingHTTPServer(
            ("127.0.0.1", 0), partial(QuietHandler, directory=str(self.root))
        )
        threading.Thread(target=server.serve_forever, daemon=True).start()
        self.url = f"http://127.0.0.1:{server.server_port}"
        stage.env["npm_config_registry"] = self.url

    def publish(self, archive: Path) -> str:
        data = archive.read_bytes()
        name = f"kit-{archive.parent.name}"
        digest = base64.b64encode(hashlib.sha512(data).digest()).decode()
        dist = {"tarball": f"{self.url}/{name}.tgz", "integrity": f"sha512-{digest}"}
        record = {"dist-tags": {"latest": "1.0.0"}, "versions": {"1.0.0": {"dist": dist}}}
        (self.root / f"{name}.tgz").write_bytes(data)
        (self.root / name).write_text(json.dumps(record))
        return f"npm:{name}"
