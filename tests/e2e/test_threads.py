"""Runs that are large enough to start threads. ./dev test also gives them to ThreadSanitizer."""

import os
import re

import pytest
from harness import skill

TOOLS = ["--platforms", "claude", "cursor", "codex", "opencode"]
MANY = {"OUTFIT_THREADS": "6"}
ONE = {"OUTFIT_THREADS": "1"}
LINES = "".join(f"Step {number} of the work.\n" for number in range(300))


def plugin(name):
    """Every plugin has the agent `helper` and the skill `shared`, so names clash."""
    files = {
        ".claude-plugin/plugin.json": {"name": name, "version": "1.0.0"},
        ".mcp.json": {"mcpServers": {name: {"type": "http", "url": f"https://{name}.invalid"}}},
        "agents/helper.md": f"---\nname: helper\ndescription: Helps\ntools: Read\n---\n{name}\n",
        f"commands/{name}-go.md": "---\ndescription: Goes\n---\nDo $ARGUMENTS with !`date`\n",
        f"rules/{name}-style.mdc": "---\nglobs: **/*.c\n---\nBe brief.\n",
        "skills/shared/SKILL.md": skill("shared", f"See [more](more.md) of {name}.\n"),
        "skills/shared/more.md": LINES,
    }
    return {f"plugins/{name}/{path}": content for path, content in files.items()}


@pytest.fixture
def market(lab):
    names = [f"kit-{number}" for number in range(16)]
    entries = [{"name": name, "source": f"./plugins/{name}"} for name in names]
    files = {".claude-plugin/marketplace.json": {"name": "market", "plugins": entries}}
    for name in names:
        files |= plugin(name)
    return lab.folder("market", files)


@pytest.fixture
def library(lab):
    files = {"skills/broken/SKILL.md": b"\xff\x00"}
    for number in range(130):
        files[f"skills/s{number}/SKILL.md"] = skill(f"s{number}", LINES)
        files[f"skills/s{number}/notes/topic.md"] = f"{LINES}Of {number}.\n"
    return lab.package("library", files)


def history(lab, side, env, steps):
    """What each step prints and leaves in a new workspace. A step is arguments, or a function."""
    ws = lab.workspace(f"{side}/project")
    env = env | {"XDG_CACHE_HOME": str(lab.root / side / "cache")}
    seen = []
    for step in steps:
        if callable(step):
            step(ws)
            continue
        output = ws.run(*step, env=env).output.replace(str(ws), "")
        seen.append((step, re.sub(r"\d+ ms", "", output), ws.snapshot()))
    return seen


def assert_same_on_any_threads(lab, steps):
    histories = history(lab, "a", ONE, steps), history(lab, "b", MANY, steps)
    for alone, together in zip(*histories, strict=True):
        assert alone == together


def test_a_marketplace_installs_the_same_on_one_thread_and_on_many(lab, market):
    install = ["install", market, "--plugins", "*", *TOOLS, "-v"]
    assert_same_on_any_threads(lab, [install, install, ["status", "--check"], ["list"], ["undo"]])


def test_git_sources_install_the_same_on_one_thread_and_on_many(lab, market, library):
    market.commit()
    library.commit()
    steps = [
        ["install", market.url, "--plugins", "*", *TOOLS, "-y"],
        ["install", library.url, *TOOLS],
        lambda ws: ws.run("cache", "clean", env={"XDG_CACHE_HOME": str(ws / "../cache")}),
        ["install", "--force"],
        ["outdated"],
        ["update"],
        ["uninstall", "library"],
        ["undo"],
    ]
    assert_same_on_any_threads(lab, steps)


def test_edits_merge_the_same_on_one_thread_and_on_many(lab, library):
    def source_says(ending):
        files = {f"skills/s{n}/notes/topic.md": f"{LINES}Of {n}{ending}\n" for n in range(130)}
        return lambda ws: library.write(files)

    def edit(ws):
        for path in (ws / ".claude/skills").glob("s*/notes/topic.md"):
            path.write_text("Mine.\n" + path.read_text())

    def merged(ws):
        assert ws.read(".claude/skills/s7/notes/topic.md") == f"Mine.\n{LINES}Of 7!\n"

    install = ["install", library, *TOOLS]
    steps = [source_says("."), install, edit, ["diff"], ["status"], source_says("!"), install]
    assert_same_on_any_threads(lab, [*steps, merged, ["uninstall", "library"]])


def rewrite(path, old, new, keep_time):
    before = path.stat()
    with path.open("r+") as file:
        text = file.read()
        file.seek(0)
        file.write(text.replace(old, new))
    if keep_time:
        os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
    after = path.stat()
    assert (after.st_size, after.st_ino) == (before.st_size, before.st_ino)


@pytest.mark.parametrize("keep_time", [False, True])
@pytest.mark.parametrize("name", ["SKILL.md", "notes.txt"])
def test_an_edit_at_the_same_size_is_seen_at_once(lab, ws, name, keep_time):
    """With `keep_time` it falls in the same second for certain: in the same nanosecond."""
    files = {"skills/a/SKILL.md": skill("a", "Take 0.\n"), "skills/a/notes.txt": "Take 0.\n"}
    kit = lab.package("kit", files)
    source, output = kit / "skills/a" / name, ws / ".claude/skills/a" / name
    ws.run("install", kit, "--platforms", "claude")
    for take in range(5):
        rewrite(output, f"Take {take}", "Take x", keep_time)
        assert "was edited" in ws.run("status", "--check", status=1).output
        rewrite(output, "Take x", f"Take {take}", keep_time)
        ws.run("status", "--check")

        rewrite(source, f"Take {take}", f"Take {take + 1}", keep_time)
        ws.run("install")
        assert f"Take {take + 1}" in output.read_text()
