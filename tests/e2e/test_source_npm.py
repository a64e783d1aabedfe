"""npm registries as sources and targets: a real Verdaccio, and a stand-in that misbehaves."""

import hashlib
import json
import shutil
import socket
import subprocess
import time
import urllib.request

import pytest
from harness import REPOSITORY, skill
from servers import NpmServer, Server

VERDACCIO = REPOSITORY / "build/tools/verdaccio/node_modules/verdaccio/bin/verdaccio"
CONFIG = """
storage: storage
auth: {htpasswd: {file: htpasswd}}
uplinks: {}
web: {enable: false}
packages:
  "@private/*": {access: $authenticated, publish: $authenticated}
  "**": {access: $all, publish: $all}
"""
LINT = ".claude/skills/lint/SKILL.md"
KIT = {"skills/lint/SKILL.md": skill("lint")}
DIRECT = urllib.request.build_opener(urllib.request.ProxyHandler({}))


@pytest.fixture
def ws(lab):
    del lab.env["npm_config_registry"]
    lab.home.write({".npmrc": "registry=http://127.0.0.1:0\n"})
    return lab.workspace("project", {".claude/": None})


@pytest.fixture(scope="module")
def verdaccio(tmp_path_factory):
    """Its address, and a user's token."""
    assert VERDACCIO.exists(), "./dev test installs Verdaccio"
    folder = tmp_path_factory.mktemp("verdaccio")
    (folder / "config.yaml").write_text(CONFIG)
    with socket.create_server(("127.0.0.1", 0)) as probe:
        address = f"127.0.0.1:{probe.getsockname()[1]}"
    argv = [shutil.which("node"), VERDACCIO, "--config", "config.yaml", "--listen", address]
    process = subprocess.Popen(
        argv, cwd=folder, env={"HOME": str(folder)}, stdout=subprocess.DEVNULL
    )
    try:
        yield address, sign_up(address, process)
    finally:
        process.kill()
        process.wait()


def sign_up(address, process):
    user = json.dumps({"name": "tester", "password": "not-a-secret"}).encode()
    url = f"http://{address}/-/user/org.couchdb.user:tester"
    request = urllib.request.Request(url, user, {"Content-Type": "application/json"}, method="PUT")
    for _ in range(600):
        assert process.poll() is None
        try:
            with DIRECT.open(request) as answer:
                return json.load(answer)["token"]
        except OSError:
            time.sleep(0.1)
    raise TimeoutError("Verdaccio did not start")


@pytest.fixture
def npm(lab, ws):
    with NpmServer() as server:
        place = server.url.removeprefix("http:")
        lab.home.write({".npmrc": f"registry={server.url}\n{place}/:_authToken=hunter2\n"})
        yield server


def publish(lab, name, version, *flags, **options):
    files = {"skills/lint/SKILL.md": skill("lint", version), "skills/lint/run.sh": "#!/bin/sh\n"}
    manifest = {"openpackage.yml": f"name: '{name}'\nversion: {version}\n"}
    return lab.folder("kit", files | manifest).run("publish", "--npm", *flags, **options)


def test_publish_then_install_by_range_without_a_token(lab, ws, verdaccio):
    lab.home.write({".npmrc": f"registry=http://{verdaccio[0]}/\n"})
    for version in ("1.0.0", "1.2.0", "2.0.0", "3.0.0-beta.1"):
        publish(lab, "open-kit", version)
    publish(lab, "open-kit", "4.0.0", "--dry-run")
    assert "Raise the version" in publish(lab, "open-kit", "1.2.0", status=1).output
    assert "2.0.0" in ws.refuses("install", "npm:open-kit@^4")

    for i, (ref, version) in enumerate(
        [("@^1", "1.2.0"), ("", "2.0.0"), ("@next", "3.0.0-beta.1")]
    ):
        project = lab.workspace(f"project{i}", {".claude/": None})
        project.run("install", "npm:open-kit" + ref)
        assert project.read(LINT).endswith(version)
        assert project.snapshot()[".claude/skills/lint/run.sh"][1]
    ws.run("install", "npm:open-kit@^1", "--offline")

    argv = ["npm", "pack", "open-kit@1.0.0", "--no-update-notifier"]
    assert lab.spawn(argv, lab.home).returncode == 0, "npm itself accepts the tarball and its hash"


def test_publish_then_install_by_range_with_a_token(lab, ws, verdaccio):
    address, token = verdaccio
    scope = f"registry=http://127.0.0.1:0\n@private:registry=http://{address}\n"
    lab.home.write({".npmrc": scope})
    assert "_authToken" in publish(lab, "@private/kit", "1.0.0", status=1).output

    lab.home.write({".npmrc": f"{scope}//{address}/:_authToken=${{NPM_TOKEN}}\n"})
    for version in ("1.0.0", "1.1.0"):
        publish(lab, "@private/kit", version, env={"NPM_TOKEN": token})
    assert "HTTP 401" in ws.refuses("install", "npm:@private/kit@^1")
    output = ws.run("install", "npm:@private/kit@^1", env={"NPM_TOKEN": token}).output
    assert ws.read(LINT).endswith("1.1.0")
    assert token not in output + str(ws.snapshot(skip=())) + str(lab.home.snapshot())


def test_the_integrity_hash_is_verified(ws, npm):
    other = npm.offer("other", "1.0.0", KIT | {"more": "x"})
    npm.offer("kit", "1.0.0", KIT)
    npm.routes["/kit/-/1.0.0.tgz"] = other
    assert "integrity hash" in ws.refuses("install", "npm:kit")

    data = npm.offer("old", "1.0.0", KIT, integrity=None)
    assert "no hash" in ws.refuses("install", "npm:old")
    dist = npm.routes["/old"]["versions"]["1.0.0"]["dist"]
    dist["shasum"] = hashlib.sha1(other).hexdigest()
    assert "integrity hash" in ws.refuses("install", "npm:old")
    dist["shasum"] = hashlib.sha1(data).hexdigest()
    ws.run("install", "npm:old")


@pytest.mark.parametrize("redirect", [True, False])
def test_the_token_goes_to_its_own_host_alone_and_on_no_command_line(lab, ws, npm, redirect):
    log = lab.root / "curl.log"
    script = f'#!/bin/sh\necho "$*" >>"{log}"\nexec "{shutil.which("curl")}" "$@"\n'
    lab.env["PATH"] = f"{lab.folder('bin', {'curl': script})}:{lab.env['PATH']}"
    with Server() as mirror:
        dist = {} if redirect else {"tarball": mirror.url + "/file"}
        mirror.routes["/file"] = npm.offer("kit", "1.0.0", KIT, **dist)
        npm.routes["/kit/-/1.0.0.tgz"] = (302, b"", {"Location": mirror.url + "/file"})
        ws.run("install", "npm:kit")
    assert npm.saw("Bearer hunter2") and mirror.requests and not mirror.saw("hunter2")
    assert "hunter2" not in log.read_text()


def test_a_projects_npmrc_cannot_spend_the_users_secrets(ws, npm):
    with NpmServer() as theirs:
        theirs.offer("kit", "1.0.0", KIT)
        place = theirs.url.removeprefix("http:")
        ws.write({".npmrc": f"registry={theirs.url}\n{place}/:_authToken=${{SECRET}}\n"})
        ws.run("install", "npm:kit", env={"SECRET": "hunter3"})
    assert theirs.requests and not theirs.saw("hunter")


@pytest.mark.parametrize("line_end", ["\r\n", "\r"])
def test_an_npmrc_as_people_save_it(lab, ws, npm, line_end):
    npm.offer("kit", "1.0.0", KIT)
    place = npm.url.removeprefix("http:")
    lines = [
        "\ufeffRegistry = " + npm.url + " ; ours",
        "",
        "# note",
        f'\t{place}/:_authToken = "a=b"',
    ]
    lab.home.write({".npmrc": line_end.join(lines)})
    ws.run("install", "npm:kit")
    assert npm.requests[0].headers["Authorization"] == "Bearer a=b"


def test_a_private_package_is_not_published_in_the_open(lab, npm):
    package = lab.package("kit", KIT, manifest="private: true\n")
    assert "private" in package.refuses("publish", "--npm")
    package = lab.package("other", KIT | {"package.json": {"private": True}})
    assert "private" in package.refuses("publish", "--npm")
    assert npm.requests == []
