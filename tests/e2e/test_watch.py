"""install --watch."""

import signal
import subprocess
import time

import pytest
from harness import OUTFIT

RULE = ".openpackage/rules/a.md"
SERVERS = ".openpackage/mcp.jsonc"


def rule(text):
    return f"---\nglobs: [a]\n---\n{text}\n"


def until(condition):
    deadline = time.monotonic() + 30
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


@pytest.fixture
def log(lab, ws):
    """Keeps a watch running in `ws`, and gives a function for what it has printed."""
    ws.write({RULE: rule("One."), SERVERS: {"mcpServers": {"a": {"command": "a"}}}, ".claude/": ""})
    kit = lab.package("kit", {"commands/c.md": "First.\n"})
    path = lab.root / "log"
    with path.open("w") as output:
        process = subprocess.Popen(
            [OUTFIT, "install", kit, "--watch"],
            cwd=ws,
            env=lab.env,
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
        )
    try:
        until(lambda: "Watching" in path.read_text())
        yield path.read_text
        process.send_signal(signal.SIGINT)
        assert process.wait(30) == 0, path.read_text()
    finally:
        process.kill()
    ws.run("status", "--check")


def test_saves_additions_and_removals_reach_the_tools(lab, ws, log):
    ws.write({RULE: rule("Two.")})
    until(lambda: "Two." in ws.read(".claude/rules/a.md"))
    lab.folder("packages/kit", {"commands/c.md": "Second.\n"})
    until(lambda: "Second." in ws.read(".claude/commands/c.md"))
    ws.write({".openpackage/commands/new.md": "New.\n", RULE: None})
    until(lambda: ws.has(".claude/commands/new.md") and not ws.has(".claude/rules/a.md"))
    assert "up to date" not in log()


def test_a_half_typed_file_is_an_error_line_and_the_last_good_copy_stays(ws, log):
    ws.write({SERVERS: '{"mcpServers": {'})
    until(lambda: "error: mcp.jsonc:1" in log())
    assert "a" in ws.read_json(".mcp.json")["mcpServers"]
    ws.write({SERVERS: {"mcpServers": {"b": {"command": "b"}}}})
    until(lambda: "b" in ws.read_json(".mcp.json")["mcpServers"])

    ws.write({".openpackage/commands/deep/new.toml": 'prompt = "x\n'})
    until(lambda: "new.toml:1" in log())
    ws.write({".openpackage/commands/deep/new.toml": 'prompt = "x"\n'})
    until(lambda: ws.has(".claude/commands/deep/new.md"))
