"""Tarballs and zips, by path and by URL, and what HTTP may do on the way."""

import gzip
import io
import tarfile
import threading
import zipfile

import pytest
from harness import skill
from servers import Server, tarball

LINT = ".claude/skills/lint/SKILL.md"
KIT = {
    "skills/lint/SKILL.md": skill("lint"),
    "skills/lint/run.sh": "#!/bin/sh\n",
    "skills/lint/café ü.bin": b"\x00\xff\xfe",
}


@pytest.fixture
def ws(lab):
    return lab.workspace("project", {".claude/": None})


@pytest.fixture
def server():
    with Server() as server:
        yield server


def zipped(entries):
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in entries.items():
            info = zipfile.ZipInfo(name)
            info.external_attr = (0o100755 if name.endswith(".sh") else 0o100644) << 16
            archive.writestr(info, content, zipfile.ZIP_DEFLATED)
    return out.getvalue()


@pytest.mark.parametrize("wrapper", ["", "./", "kit-1.0/"])
@pytest.mark.parametrize(
    "name, make",
    [("kit.tgz", tarball), ("kit.tar", lambda files: tarball(files, "w")), ("Kit.ZIP", zipped)],
)
def test_each_format_in_a_plain_locale(lab, ws, wrapper, name, make):
    files = {wrapper + path: content for path, content in KIT.items()}
    ws.write({name: make(files | {"__MACOSX/._kit": "litter"})})
    ws.run("install", "./" + name, env={"LANG": "C", "LC_ALL": "POSIX"})
    expected = lab.folder("expected", KIT).snapshot()
    assert lab.folder("project/.claude").snapshot() == expected


def test_links_inside_an_archive_read_as_files(ws):
    links = {
        "skills/lint/soft": {"type": tarfile.SYMTYPE, "linkname": "run.sh"},
        "skills/lint/hard": {"type": tarfile.LNKTYPE, "linkname": "skills/lint/run.sh"},
        "skills/lint/pipe": {"type": tarfile.FIFOTYPE},
    }
    ws.write({"kit.tgz": tarball(KIT | links)}).run("install", "kit.tgz")
    found = ws.snapshot()
    assert (
        found[".claude/skills/lint/soft"]
        == found[".claude/skills/lint/hard"]
        == (b"#!/bin/sh\n", True)
    )
    assert ".claude/skills/lint/pipe" not in found


@pytest.mark.parametrize(
    "entries",
    [
        {"../escaped": "x"},
        {"skills/../../escaped": "x"},
        {"/escaped": "x"},
        {"C:/escaped": "x"},
        {"skills/lint/x": {"type": tarfile.SYMTYPE, "linkname": "../../../escaped"}},
        {"skills/lint/x": {"type": tarfile.SYMTYPE, "linkname": "/escaped"}},
        {"skills/lint/x": {"type": tarfile.LNKTYPE, "linkname": "../escaped"}},
        {"skills/lint/x": {"type": tarfile.LNKTYPE, "linkname": "absent"}},
        {"door": {"type": tarfile.SYMTYPE, "linkname": "skills"}, "door/x": "x"},
    ],
    ids=str,
)
def test_an_entry_that_leads_outside_is_refused(ws, entries):
    ws.write({"kit.tgz": tarball(KIT | entries)})
    assert ws.json("install", "./kit.tgz", status=1)["error"]["code"] == "UNSAFE"
    assert not ws.has(LINT)


def test_an_escaping_name_in_a_zip_is_refused(ws):
    ws.write({"kit.zip": zipped(KIT | {"..\\escaped": "x"})})
    assert "leads outside" in ws.refuses("install", "./kit.zip")


def test_names_that_mean_a_git_folder_are_left_out(lab, ws):
    names = [".git/config", ".GIT/config", "git~1/config", "a\\b", "bell\a"]
    ws.write({"kit.tgz": tarball(KIT | {f"skills/lint/{name}": "x" for name in names})})
    ws.run("install", "./kit.tgz")
    assert lab.folder("project/.claude").snapshot() == lab.folder("expected", KIT).snapshot()


def test_limits_are_refused_from_the_headers(lab, ws):
    header = tarfile.TarInfo("large")
    header.size = 256 * 2**20 + 1
    ws.write(
        {"file.tar": header.tobuf() + bytes(1024), "deep.tgz": tarball({"a/" * 200 + "x": ""})}
    )
    assert "file size limit of 256 MiB" in ws.refuses("install", "./file.tar")
    assert "nesting limit of 128" in ws.refuses("install", "./deep.tgz")

    ws.write({"many.tgz": gzip.compress(tarfile.TarInfo("x").tobuf() * 1000) * 201})
    assert "files in a package limit of 200000" in ws.refuses("install", "./many.tgz")

    header.size = 250 * 2**20
    with open(lab.root / "total.tar", "wb") as sparse:
        for _ in range(9):
            sparse.write(header.tobuf())
            sparse.seek(header.size, io.SEEK_CUR)
        sparse.write(bytes(1024))
    assert "package size limit of 2 GiB" in ws.refuses("install", lab.root / "total.tar")


@pytest.mark.parametrize(
    "data", [b"", b"<html>Sign in</html>", tarball(KIT)[:100], zipped(KIT)[:-30]]
)
def test_what_is_no_whole_archive_is_named(ws, data):
    assert "kit.tgz is not a sound" in ws.write({"kit.tgz": data}).refuses("install", "./kit.tgz")


def test_a_url_is_downloaded_once_pinned_and_kept_for_offline(lab, ws, server):
    server.routes = {"/kit.tgz": (302, b"", {"Location": "/real"}), "/real": tarball(KIT)}
    ws.run("install", server.url + "/kit.tgz")
    assert [request.path for request in server.requests] == ["/kit.tgz", "/real"]
    other = lab.workspace("other", {".claude/": None})
    other.run("install", server.url + "/kit.tgz", "--offline")
    assert other.users_files() == ws.users_files()

    server.routes["/real"] = tarball(KIT | {"skills/lint/new": "x"})
    ws.run("cache", "clean")
    assert "changed since it was locked" in ws.write({LINT: None}).refuses("install")


def test_a_token_in_a_url_is_used_and_not_kept(ws, server):
    server.routes["/kit.zip"] = zipped(KIT)
    output = ws.run("install", server.url + "/kit.zip?private_token=hunter2&v=1").output
    assert server.requests[0].query == "private_token=hunter2&v=1"
    assert "hunter2" not in output + str(ws.snapshot(skip=()))


def test_retries_are_bounded(ws, server):
    answers = [(503, b""), (200, b"cut", {"Content-Length": 99}), tarball(KIT)]
    server.routes = {
        "/kit.tgz": lambda _: answers.pop(0),
        "/down.tgz": (500, {"message": "disk full"}),
    }
    ws.run("install", server.url + "/kit.tgz")
    assert "HTTP 500: disk full" in ws.refuses("install", server.url + "/down.tgz")
    assert "HTTP 404" in ws.refuses("install", server.url + "/absent.tgz")
    assert len(server.requests) == 3 + 3 + 1


def test_a_silent_server_times_out(ws, server):
    done = threading.Event()
    server.routes["/kit"] = lambda _: done.wait(30) and b""
    env = {"OPENPACKAGEAPI_TIMEOUT": "100", "npm_config_registry": server.url}
    assert "timed out" in ws.refuses("install", "npm:kit", env=env)
    done.set()


def test_redirects_end_and_stay_on_http(ws, server):
    ws.write({"kit.tgz": tarball(KIT)})
    server.routes["/loop.tgz"] = (302, b"", {"Location": "/loop.tgz"})
    server.routes["/local.tgz"] = (302, b"", {"Location": (ws / "kit.tgz").as_uri()})
    assert "more than 10 times" in ws.refuses("install", server.url + "/loop.tgz")
    assert "not an http or https URL" in ws.refuses("install", server.url + "/local.tgz")
