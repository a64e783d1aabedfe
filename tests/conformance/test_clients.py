"""What the six real clients make of one package that has every kind of content."""

import json

import kit
import pytest

CLIENTS = ["claude", "codex", "gemini", "opencode", "qwen", "copilot"]
SHELL_TOOLS = {
    "claude": ("Bash", "command"),
    "codex": ("exec_command", "cmd"),
    "gemini": ("run_shell_command", "command"),
    "opencode": ("bash", "command"),
    "qwen": ("run_shell_command", "command"),
    "copilot": ("bash", "command"),
}
WRITE_TOOLS = {
    "claude": ("Write", "file_path", "content"),
    "gemini": ("write_file", "file_path", "content"),
    "opencode": ("write", "filePath", "content"),
    "qwen": ("write_file", "file_path", "content"),
    "copilot": ("create", "path", "file_text"),
}


def shell_call(client, command):
    name, key = SHELL_TOOLS[client]
    arguments = {key: command} if client == "codex" else {key: command, "description": "Test."}
    return "--call=" + json.dumps({"name": name, "arguments": arguments})


@pytest.fixture(scope="module", params=CLIENTS)
def client(request):
    return request.param


@pytest.fixture(scope="module")
def report(ask, client):
    """One run in which the model tries the command that the guard refuses."""
    return ask(client, shell_call(client, "touch forbidden"))


def test_it_starts_with_no_error(report):
    # Claude Code and Codex share no skills folder. OpenCode reads both, and logs each twin.
    assert [error for error in report.errors if "duplicate skill name" not in error] == []


def test_every_item_loads_once(report):
    loaded = report.skills + report.commands
    assert {name: loaded.count(name) for name in kit.SKILLS + kit.COMMANDS} == dict.fromkeys(
        kit.SKILLS + kit.COMMANDS, 1
    )
    assert report.agents == kit.AGENTS


def test_an_always_on_rule_reaches_the_model_once_and_a_scoped_one_waits(report):
    assert report.context.count("RULE-MARK") == 1
    assert "SCOPED-MARK" not in report.context


def test_the_instructions_reach_the_model_once(report):
    assert report.context.count("ROOT-MARK") == 1


def test_the_server_connects_with_its_variables(report):
    assert report.mcp_status == {"kit": "connected"}


def test_the_start_hook_reaches_the_model_once(report):
    assert report.context.count("START-MARK") == 1
    assert "\\ café" in report.context


def test_the_guard_blocks(report):
    assert "GUARD-MARK" in report.conversation
    assert "forbidden" not in report.files


@pytest.mark.parametrize("name", WRITE_TOOLS)
def test_the_guard_sees_which_file_is_written(ask, name):
    tool, path, content = WRITE_TOOLS[name]
    call = {"name": tool, "arguments": {path: "$WORKSPACE/forbidden", content: "text"}}
    report = ask(name, "--call=" + json.dumps(call), without=("commands", ".mcp"))
    assert "GUARD-MARK" in report.conversation
    assert "forbidden" not in report.files


def test_the_guard_lets_other_commands_run(ask, client):
    report = ask(client, shell_call(client, "touch harmless"), without=("commands", ".mcp"))
    assert "harmless" in report.files


@pytest.mark.parametrize("name", ["claude", "opencode", "qwen"])
def test_a_deny_rule_blocks(ask, name):
    report = ask(name, shell_call(name, "mkdir denied"), without=("commands", ".mcp"))
    assert "mkdir denied" in report.conversation
    assert "denied" not in report.files


@pytest.mark.parametrize("name", ["claude", "gemini", "opencode", "qwen"])
def test_the_arguments_of_a_command_arrive(ask, name):
    # Gemini CLI expands no command in a run whose start hook adds context.
    report = ask(name, "--prompt=/greet Ada and Bo", without=("hooks", ".mcp"))
    assert "GREET-MARK <Ada and Bo>" in report.context


def test_codex_takes_a_command_as_a_skill(ask):
    report = ask("codex", "--prompt=$greet Ada and Bo")
    assert "GREET-MARK" in report.context
    assert "Ada and Bo" in report.context


@pytest.mark.parametrize("name", ["claude", "opencode"])
def test_a_snippet_finds_its_plugin_from_a_subfolder(ask, name):
    command = {"commands/show.md": f'< !`cat "{kit.ROOT}/data/greeting.txt"`>\n'}
    report = ask(
        name, "--prompt=/show", "--start-in=.openpackage", without=("hooks",), added=command
    )
    assert "< START-MARK" in report.context
