"""Servers on loopback: plain files, git over HTTP, and both kinds of registry."""

import base64
import contextlib
import email.message
import hashlib
import io
import json
import os
import subprocess
import tarfile
import threading
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import quote, unquote, urlsplit


def tarball(entries, mode="w:gz"):
    """Each entry is text or bytes, or a dict of TarInfo's fields."""
    out = io.BytesIO()
    with tarfile.open(fileobj=out, mode=mode) as archive:
        for name, content in entries.items():
            info = tarfile.TarInfo(name)
            if isinstance(content, dict):
                for field, value in content.items():
                    setattr(info, field, value)
                archive.addfile(info)
            else:
                data = content if isinstance(content, bytes) else content.encode()
                info.size = len(data)
                info.mode = 0o755 if data.startswith(b"#!") else 0o644
                archive.addfile(info, io.BytesIO(data))
    return out.getvalue()


def untar(data):
    with tarfile.open(fileobj=io.BytesIO(data)) as archive:
        return {entry.name: archive.extractfile(entry).read() for entry in archive}


@dataclass
class Request:
    method: str
    path: str
    query: str
    headers: email.message.Message
    body: bytes


class Server:
    """Answers from `routes`: a path to bytes, a dict, (status, body[, headers]) or a function."""

    def __init__(self):
        self.routes = {}
        self.requests = []
        server = self

        class Handler(BaseHTTPRequestHandler):
            def do_GET(self):
                address = urlsplit(self.path)
                body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
                request = Request(self.command, address.path, address.query, self.headers, body)
                server.requests.append(request)
                answer = server.answer(request)
                status, body, *headers = answer if isinstance(answer, tuple) else (200, answer)
                data = body if isinstance(body, bytes) else json.dumps(body).encode()
                self.send_response(status)
                for name, value in {"Content-Length": len(data), **dict(*headers)}.items():
                    self.send_header(name, value)
                self.end_headers()
                with contextlib.suppress(ConnectionError):  # The client may have timed out.
                    self.wfile.write(data)

            do_POST = do_PUT = do_GET

            def log_message(self, *_):
                pass

        self.httpd = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.httpd.server_port}"

    def __enter__(self):
        threading.Thread(target=self.httpd.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.httpd.shutdown()
        self.httpd.server_close()

    def answer(self, request):
        route = self.routes.get(request.path, (404, {"error": "not_found", "message": "no such"}))
        return route(request) if callable(route) else route

    def saw(self, text):
        return any(text in str(request.headers) for request in self.requests)


class GitServer(Server):
    """git's own smart HTTP server, for the repositories below `root`."""

    def __init__(self, root, password=None):
        super().__init__()
        self.root = root
        self.login = password and "Basic " + base64.b64encode(f"me:{password}".encode()).decode()

    def answer(self, request):
        if self.login and request.headers["Authorization"] != self.login:
            return 401, b"", {"WWW-Authenticate": "Basic"}
        env = {
            "PATH": os.environ["PATH"],
            "GIT_CONFIG_NOSYSTEM": "1",
            "GIT_PROJECT_ROOT": str(self.root),
            "GIT_HTTP_EXPORT_ALL": "1",
            "GIT_PROTOCOL": request.headers.get("Git-Protocol", ""),
            "HTTP_CONTENT_ENCODING": request.headers.get("Content-Encoding", ""),
            "REQUEST_METHOD": request.method,
            "CONTENT_TYPE": request.headers.get("Content-Type", ""),
            "PATH_INFO": request.path,
            "QUERY_STRING": request.query,
        }
        cgi = subprocess.run(
            ["git", "http-backend"], env=env, input=request.body, capture_output=True
        )
        head, body = cgi.stdout.split(b"\r\n\r\n", 1)
        headers = dict(line.split(": ", 1) for line in head.decode().split("\r\n"))
        return int(headers.pop("Status", "200")[:3]), body, headers


class NpmServer(Server):
    """Just enough of an npm registry to say things that a real one would not."""

    def offer(self, name, version, files, **dist):
        data = tarball({f"package/{path}": content for path, content in files.items()})
        digest = base64.b64encode(hashlib.sha512(data).digest()).decode()
        path = f"/{name}/-/{version}.tgz"
        record = self.routes.setdefault("/" + quote(name, safe="@"), {"versions": {}})
        dist = {"tarball": self.url + path, "integrity": f"sha512-{digest}", **dist}
        record["versions"][version] = {"dist": dist}
        record["dist-tags"] = {"latest": version}
        self.routes[path] = data
        return data


class Registry(Server):
    """OpenPackage's remote registry, as its client's requests describe it."""

    KEY = "key-of-the-test"
    USER = "tester"

    def __init__(self):
        super().__init__()
        self.base = self.url + "/v1"
        self.packages = {}
        self.private = False
        self.downloads = self
        self.token_errors = []
        self.routes = {
            "/v1/packages/push": self.push,
            "/v1/api-keys/me": lambda request: (
                self.refusal(request) or {"user": {"username": self.USER}}
            ),
            "/v1/auth/device/authorize": {
                "device_code": "device",
                "user_code": "ABCD-1234",
                "verification_uri": self.url + "/confirm",
                "expires_in": 60,
                "interval": 1,
            },
            "/v1/auth/device/token": self.token,
        }

    def refusal(self, request):
        key = request.headers["X-API-Key"]
        if key != self.KEY:
            return 401, {"error": "unauthorized", "message": f"{key} is not a valid key"}

    def token(self, request):
        assert json.loads(request.body) == {"deviceCode": "device"}
        if self.token_errors:
            return 400, {"error": self.token_errors.pop(0)}
        return {"apiKey": self.KEY, "userId": "1"}

    def push(self, request):
        if refusal := self.refusal(request):
            return refusal
        header = f"Content-Type: {request.headers['Content-Type']}\r\n\r\n".encode()
        form = {
            part.get_param("name", header="Content-Disposition"): part.get_payload(decode=True)
            for part in email.message_from_bytes(header + request.body).get_payload()
        }
        name, version = form["name"].decode(), form["version"].decode()
        if not name.startswith("@") or "-" in version:
            return 400, {"error": "invalid", "message": "scoped releases only"}
        if version in self.packages.setdefault(name, {}):
            return 409, {"error": "conflict", "message": "that version exists"}
        self.packages[name][version] = form["file"]
        return {"message": "ok", "package": {"name": name}, "version": {"version": version}}

    def answer(self, request):
        wanted = request.path.removeprefix("/v1/packages/pull/by-name/")
        name, _, version = (unquote(part) for part in wanted.partition("/v/"))
        versions = self.packages.get(name, {})
        if not versions or version not in ("", *versions):
            return super().answer(request)
        if self.private and (refusal := self.refusal(request)):
            return refusal
        version = version or list(versions)[-1]
        path = f"/files/{name}/{version}"
        self.downloads.routes.setdefault(path, versions[version])
        return {
            "package": {"name": name, "isPrivate": self.private},
            "version": {"version": version, "tarballSize": len(versions[version])},
            "downloads": [{"name": f"{name}@{version}", "downloadUrl": self.downloads.url + path}],
            "availableVersions": [{"version": listed} for listed in versions],
        }
