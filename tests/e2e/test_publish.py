"""pack, the local and the remote registry, and profiles."""

import os

import pytest
from harness import STARTER, skill
from servers import Registry, Server, untar

LINT = ".claude/skills/lint/SKILL.md"
CREDENTIALS = ".openpackage/credentials"
KIT = {
    "skills/lint/SKILL.md": skill("lint"),
    "skills/lint/run.sh": "#!/bin/sh\n",
    "skills/lint/é.bin": b"\xff\x00",
}
KEY = "-----BEGIN PRIVATE KEY-----\n" + "A" * 64 + "\n"


@pytest.fixture
def ws(lab):
    return lab.workspace("project", {".claude/": None})


@pytest.fixture
def registry(lab):
    with Registry() as server:
        lab.env["OUTFIT_REGISTRY"] = server.base
        yield server


def release(lab, version, *flags, name="kit", manifest="", **options):
    files = KIT | {"skills/lint/SKILL.md": skill("lint", version)}
    return lab.package(name, files, version, manifest).run("publish", *flags, **options)


def test_pack_is_reproducible_and_installs(lab, ws):
    package = lab.package("kit", KIT)
    first = package.json("pack")["data"]
    data = (package / "kit-1.0.0.tgz").read_bytes()
    assert sorted(untar(data)) == first["files"] == sorted([*KIT, "openpackage.yml"])
    assert data[4:8] == bytes(4), "gzip holds no time"

    os.utime(package / "openpackage.yml", (1, 1))
    (package / "skills/lint/SKILL.md").chmod(0o600)
    ws.run("pack", package, "--output", "dist", env={"LANG": "C", "TZ": "Asia/Tokyo"})
    assert (ws / "dist/kit-1.0.0.tgz").read_bytes() == data
    ws.run("install", "./dist/kit-1.0.0.tgz")
    assert lab.folder("project/.claude").snapshot() == lab.folder("expected", KIT).snapshot()


@pytest.mark.parametrize("form", ["tarball", "claude-plugin"])
def test_pack_takes_no_secret(lab, form):
    secrets = [
        ".env",
        "skills/lint/.env.local",
        "skills/lint/id_rsa",
        "tls.KEY",
        ".npmrc",
        ".ssh/x",
    ]
    litter = ["node_modules/x/y.js", "skills/lint/debug.log", "build/out", ".openpackage/x"]
    kept = {".env.example": "A=", "keep.log": "", "README.md": "-----BEGIN PRIVATE KEY----- ..."}
    package = lab.package("kit", KIT | kept | dict.fromkeys(secrets + litter, "hunter2"))
    package.write(
        {"skills/lint/notes.txt": KEY + "hunter2", ".gitignore": "*.log\r\n!keep.log\n/build/\n"}
    )
    (package / "skills/lint/linked").symlink_to("../../.env")
    package.commit()

    result = package.json("pack", "--format", form, "--output", lab.root / "out")
    files = {name for name in result["data"]["files"] if not name.startswith(".claude-plugin")}
    assert files - {"openpackage.yml"} == {*KIT, *kept, ".gitignore"}
    assert "tls.KEY" in str(result["warnings"])


def test_pack_refuses_what_is_no_package_or_holds_a_password(lab, ws):
    assert "openpackage.yml" in ws.refuses("pack")
    assert "1.x" in lab.package("a", KIT, version="1.x").refuses("pack")
    manifest = "dependencies:\n- name: x\n  url: https://me:hunter2@host.invalid/x.git\n"
    output = lab.package("b", KIT, manifest=manifest).refuses("pack")
    assert "password" in output and "hunter2" not in output


def test_a_failed_write_has_only_outfits_own_error_code(lab, ws):
    ws.write({"dist/kit-1.0.0.tgz/": None})
    error = ws.json("pack", lab.package("kit", KIT), "--output", "dist", status=1)["error"]
    assert error["code"] == "IO" and "kit-1.0.0.tgz" in error["message"]
    assert "cause" not in error


def test_a_claude_plugin_carries_every_kind(lab, ws):
    before = ws.snapshot()
    ws.run("pack", STARTER, "--format", "claude-plugin", "--dry-run")
    assert ws.snapshot() == before
    ws.run("pack", STARTER, "--format", "claude-plugin")
    plugin = lab.folder("project/starter-claude-plugin")
    assert plugin.read_json(".claude-plugin/plugin.json")["name"] == "starter"
    assert plugin.read_json(".claude-plugin/marketplace.json")["plugins"][0]["source"] == "./"
    assert plugin.read_json(".mcp.json")["mcpServers"]
    for path in ("agents/reviewer.md", "commands/explain.md", "skills/shell/SKILL.md"):
        assert plugin.has(path)
    assert plugin.snapshot()["skills/release-notes/scripts/since-last-tag.sh"][1]

    hook = plugin.read_json("hooks/hooks.json")["hooks"]["SessionStart"][-1]["hooks"][0]["command"]
    said = lab.spawn(["sh", "-c", hook], ws, {"CLAUDE_PLUGIN_ROOT": str(plugin)}).stdout
    for always in ("AGENTS.md", "rules/commits.md"):
        assert (STARTER / always).read_text().splitlines()[-1] in said

    first = plugin.snapshot()
    plugin.write({"mine": "x"})
    assert "--force" in ws.refuses("pack", STARTER, "--format", "claude-plugin")
    ws.run("pack", STARTER, "--format", "claude-plugin", "--force")
    assert plugin.snapshot() == first


def test_the_local_registry(lab, ws):
    for version in ("1.0.0", "1.10.0", "1.9.0", "2.0.0"):
        release(lab, version, "--local", manifest="description: Finds Faults\nkeywords: [style]\n")
    assert "--force" in release(lab, "2.0.0", "--local", status=1).output
    ws.run("install", "kit@^1", "--offline")
    assert ws.read(LINT).endswith("1.10.0")
    assert ws.snapshot()[".claude/skills/lint/run.sh"][1]

    (found,) = ws.json("search", "faults", "STYLE")["data"]["results"]
    assert (found["source"], found["versions"]) == (
        "registry",
        ["2.0.0", "1.10.0", "1.9.0", "1.0.0"],
    )
    assert "1.9.0" not in ws.run("search").stdout and "1.9.0" in ws.run("search", "-a").stdout
    assert ws.json("search", "faults", "other")["data"]["results"] == []

    release(lab, "2.0.0", "--local", "--force")
    assert "--all" in ws.refuses("unpublish", "kit")
    assert ws.json("delete", "kit@2.0.0")["data"]["removed"] == ["kit@2.0.0"]
    ws.run("unpublish", "kit", "--all", "--dry-run")
    assert len(ws.json("unpublish", "kit", "--all")["data"]["removed"]) == 3
    assert os.listdir(lab.home / ".openpackage/registry") == []
    assert "has no kit" in ws.refuses("unpublish", "kit")


def test_search_and_pack_find_editable_packages(lab, ws):
    ws.write({".openpackage/packages/here/openpackage.yml": "name: here\n"})
    lab.home.write({".openpackage/packages/@me/there/openpackage.yml": "name: '@me/there'\n"})

    def found(*flags):
        return [result["name"] for result in ws.json("search", *flags)["data"]["results"]]

    assert (found(), found("--project"), found("-g")) == (
        ["here", "@me/there"],
        ["here"],
        ["@me/there"],
    )
    assert ws.json("pack", "@me/there")["data"]["path"].endswith("/me-there-0.0.0.tgz")


def test_view_shows_a_source_or_what_is_locked_and_writes_nothing(lab, ws):
    repo = lab.package("kit", KIT)
    repo.commit()
    before = ws.snapshot(skip=())
    assert "skills/lint/run.sh" in ws.run("show", repo.url, "--files").stdout
    assert ws.snapshot(skip=()) == before
    ws.run("install", repo.url)
    repo.commit({"rules/new.md": "New.\n"})
    (package,) = ws.json("view", "kit")["data"]["packages"]
    assert [item["name"] for item in package["items"]] == ["lint"]


def test_publish_to_the_remote_registry_then_install_by_range(lab, ws, registry):
    assert "outfit login" in release(lab, "1.0.0", status=1).output
    assert "wrong1" not in release(lab, "1.0.0", "--api-key", "wrong1", status=1).output
    lab.env["OUTFIT_API_KEY"] = Registry.KEY
    for version in ("1.0.0", "1.2.0", "2.0.0"):
        release(lab, version)
    release(lab, "3.0.0", "--dry-run")
    assert "that version exists" in release(lab, "2.0.0", status=1).output
    assert "prerelease" in release(lab, "3.0.0-rc.1", status=1).output
    outside = "dependencies:\n- name: x\n  base: ../x\n"
    assert "folder of this machine" in release(lab, "3.0.0", manifest=outside, status=1).output
    assert list(registry.packages["@tester/kit"]) == ["1.0.0", "1.2.0", "2.0.0"]
    assert b"@tester/kit" in untar(registry.packages["@tester/kit"]["1.0.0"])["openpackage.yml"]

    del lab.env["OUTFIT_API_KEY"]
    assert "2.0.0" in ws.run("view", "@tester/kit", "--remote").stdout
    ws.refuses("install", "@tester/kit", "--local")
    ws.run("install", "@tester/kit@^1")
    assert ws.read(LINT).endswith("1.2.0")
    lab.workspace("other", {".claude/": None}).run("install", "@tester/kit@^1", "--offline")
    assert not any("telemetry" in request.path for request in registry.requests)


def test_the_key_stays_with_the_registry_and_the_size_is_checked(lab, ws, registry):
    release(lab, "1.0.0", "--api-key", Registry.KEY)
    registry.private = True
    assert "outfit login" in ws.refuses("install", "@tester/kit")
    with Server() as registry.downloads:
        registry.downloads.routes["/files/@tester/kit/1.0.0"] = b"short"
        assert "5 bytes" in ws.refuses("install", "@tester/kit", "--api-key", Registry.KEY)
        registry.downloads.routes.clear()
        ws.run("install", "@tester/kit", "--api-key", "-", input=Registry.KEY + "\n")
    assert not registry.downloads.saw(Registry.KEY)
    assert Registry.KEY not in str(ws.snapshot(skip=())) + str(lab.home.snapshot())


def test_pull_fills_the_local_registry(lab, ws, registry):
    lab.env["OUTFIT_API_KEY"] = Registry.KEY
    release(lab, "1.0.0", name="base")
    release(lab, "1.0.0", manifest="dependencies:\n- name: '@tester/base'\n  version: ^1\n")
    ws.run("pull", "@tester/kit", "--paths", "skills/lint/run.sh")
    copy = lab.folder("home/.openpackage/registry/@tester/kit/1.0.0")
    assert "partial: true" in copy.read("openpackage.yml") and not copy.has("skills/lint/SKILL.md")
    ws.refuses("install", "@tester/kit", "--local")

    pulled = ws.json("pull", "@tester/kit", "--recursive")["data"]["packages"]
    assert pulled == ["@tester/kit@1.0.0", "@tester/base@1.0.0"]
    ws.run("install", "@tester/kit", "--local")


def test_a_name_that_is_nowhere_suggests_what_was_meant(ws, registry):
    assert "gh@owner/repo" in ws.refuses("install", "owner/repo")


def test_login_and_logout(lab, ws, registry):
    registry.token_errors = ["access_denied"]
    assert "denied" in ws.refuses("login")
    assert "HTTP 401" in ws.refuses("login", "--api-key", "wrong1")
    assert not lab.home.has(CREDENTIALS)

    lab.home.write({CREDENTIALS: "\ufeff[other]\r\napi_key=theirs\r\n"})
    registry.token_errors = ["authorization_pending"]
    output = ws.run("login", "--profile", "work").output
    assert "ABCD-1234" in output and "tester" in output and Registry.KEY not in output
    assert (lab.home / CREDENTIALS).stat().st_mode & 0o777 == 0o600

    release(lab, "1.0.0", env={"OPENPACKAGEPROFILE": "work"})
    ws.run("logout", "--profile", "work")
    release(lab, "1.1.0", "--profile", "work", status=1)
    assert Registry.KEY not in lab.home.read(CREDENTIALS) and "theirs" in lab.home.read(CREDENTIALS)


def test_a_stored_key_belongs_to_its_host(lab, ws, registry):
    assert "--api-key" in ws.refuses("config")
    ws.run("configure", "--registry", registry.base, "--api-key", Registry.KEY)
    release(lab, "1.0.0", env={"OUTFIT_REGISTRY": ""})
    with Registry() as other:
        ws.refuses("install", "@tester/kit", env={"OUTFIT_REGISTRY": other.base})
        assert other.requests and not other.saw(Registry.KEY)

    assert Registry.KEY not in ws.run("config", "--list").output
    ws.run("config", "--registry", other.base)
    profiles = ws.json("config", "--list")["data"]["profiles"]
    assert profiles == [{"name": "default", "registry": other.base, "hasKey": False}]
    ws.refuses("config", "--api-key", "two\n[words]")
    ws.run("config", "--delete", "default")
    assert ws.json("config", "--list")["data"]["profiles"] == []
