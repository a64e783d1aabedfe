"""Hooks in the tools whose protocol is not Claude Code's, run as each tool's docs say it does."""

import json
import re
import shlex

import pytest
import tomllib
import yaml
from test_hooks import GREETING, greeter, guard, hooks, losses, plugin

REASON = 'no "way"'
FILES = {
    "antigravity": ".agents/hooks.json",
    "augment": ".augment/settings.json",
    "copilot": ".github/hooks/kit.json",
    "goose": ".agents/plugins/outfit-kit/hooks/hooks.json",
    "grok": ".grok/hooks/kit.json",
    "hermes": ".hermes/config.yaml",
    "junie": ".junie/config.json",
    "kimi": ".kimi-code/config.toml",
    "kiro": ".kiro/hooks/kit.json",
    "vibe": ".vibe/hooks.toml",
}
USER_ONLY = {"hermes", "junie", "kimi"}


def values_of(node, *keys):
    if isinstance(node, dict):
        return [node[key] for key in keys if key in node] + values_of(list(node.values()), *keys)
    return [x for child in node for x in values_of(child, *keys)] if isinstance(node, list) else []


def install(ws, package, tool):
    return ws.json("install", package, "--platforms", tool, *["-g"] * (tool in USER_ONLY))


def config(ws, tool):
    text = (ws.lab.home if tool in USER_ONLY else ws).read(FILES[tool])
    return tomllib.loads(text) if FILES[tool].endswith(".toml") else yaml.safe_load(text)


def fire(ws, tool, payload):
    if tool == "cline":
        event = payload.get("hookName", "PreToolUse")
        argv = [ws / ".clinerules/hooks" / event]
    else:
        [command] = values_of(config(ws, tool), "command", "bash")
        argv = shlex.split(command) if tool == "hermes" else ["sh", "-c", command]
    return ws.lab.spawn(argv, ws.path, input=json.dumps(payload))


def call(ws, tool, name, given):
    for matcher in values_of(config(ws, tool), "matcher") if tool != "cline" else []:
        assert re.fullmatch(matcher, name)
    if tool == "cline":
        texts = {k: v if isinstance(v, str) else json.dumps(v) for k, v in given.items()}
        return fire(ws, tool, {"preToolUse": {"toolName": name, "parameters": texts}})
    shapes = {
        "antigravity": {"toolCall": {"name": name, "args": given}, "stepIdx": 1},
        "grok": {"hookEventName": "pre_tool_use", "toolName": name, "toolInput": given},
    }
    return fire(ws, tool, shapes.get(tool, {"tool_name": name, "tool_input": given}))


def outcome(result):
    return result.returncode, json.loads(result.stdout or "null"), result.stderr


BY_STATUS = (2, None, REASON + "\n")
DENY = (0, {"decision": "deny", "reason": REASON}, "")
BLOCK = (0, {"decision": "block", "reason": REASON}, "")
CANCEL = (0, {"cancel": True, "errorMessage": REASON}, "")
GO_ON = {"cancel": False, "contextModification": ""}
# The tool, its shell and editing tools with the argument that matters, a refusal and a pass.
GUARDS = [
    ("antigravity", "run_command CommandLine write_to_file TargetFile", DENY, {"decision": "ask"}),
    ("augment", "bash command write path", BY_STATUS, {}),
    ("cline", "run_commands commands editor path", CANCEL, GO_ON),
    ("goose", "shell command edit path", BLOCK, None),
    ("grok", "run_terminal_command command search_replace file_path", DENY, {}),
    ("hermes", "terminal command write_file path", BLOCK, {}),
    ("kimi", "Bash command Edit path", BY_STATUS, None),
    ("kiro", "execute_bash command str_replace path", BY_STATUS, None),
    ("vibe", "process.start command file_system.write_file path", DENY, {}),
]


@pytest.mark.parametrize("how", ["deny", "status"])
@pytest.mark.parametrize("tool, words, refusal, passing", GUARDS, ids=[row[0] for row in GUARDS])
def test_a_guard_refuses_and_lets_pass(lab, ws, tool, words, refusal, passing, how):
    shell, command, editor, path = words.split()
    install(ws, guard(lab, how), tool)

    assert outcome(call(ws, tool, shell, {command: "rm -rf x"})) == refusal
    assert outcome(call(ws, tool, editor, {"n": [1, {"}": ","}], path: "/p/.env"})) == refusal
    assert outcome(call(ws, tool, shell, {command: 'echo "}, \\'})) == (0, passing, "")


@pytest.mark.parametrize("tool", [row[0] for row in GUARDS])
def test_what_was_written_reads_back_without_a_finding(lab, ws, tool):
    install(ws, guard(lab, "deny"), tool)
    scope = ["-g"] * (tool in USER_ONLY)
    assert "skipped" not in ws.run("doctor", *scope, status=None).output
    ws.run("status", "--check", *scope)


def test_junie_takes_a_guard_on_the_shell_alone(lab, ws):
    assert "guard's matcher" in losses(install(ws, guard(lab, "deny"), "junie"))
    install(ws, guard(lab, "deny", "Bash"), "junie")
    assert outcome(call(ws, "junie", "Bash", {"command": "rm -rf x"})) == BY_STATUS


def test_junie_gets_no_hook_whose_silence_would_approve(lab, ws):
    package = plugin(lab, hooks("PermissionRequest", "true"))
    assert "no PermissionRequest event" in losses(install(ws, package, "junie"))


@pytest.mark.parametrize(
    "given",
    [
        {"commands": ["ls", 'echo "a\\b"', "rm -rf x"]},
        {"commands": [{"command": "rm", "args": ["-rf", "x"]}]},
        {"cmd": "rm -rf x"},
    ],
)
def test_a_guard_sees_each_command_of_a_batch(lab, ws, given):
    install(ws, guard(lab, "deny"), "cline")
    assert outcome(call(ws, "cline", "run_commands", given)) == CANCEL


def test_the_commands_of_a_batch_arrive_as_they_were_written(lab, ws):
    commands = ['printf "a\\n\tb"\ncafé', '["x"; rm y; ]', "[ -f x ]"]
    install(ws, plugin(lab, hooks("PreToolUse", "cat >> seen", "Bash")), "cline")
    call(ws, "cline", "run_commands", {"commands": commands})
    assert values_of(list(map(json.loads, ws.read("seen").splitlines())), "command") == commands


def test_a_guard_sees_each_file_of_one_edit(lab, ws):
    install(ws, guard(lab, "deny"), "copilot")

    def edit(second):
        changes = [{"filePath": path, "newString": "a.env"} for path in ("/p/a", second)]
        given = {"explanation": "Not .env", "replacements": changes}
        return json.loads(call(ws, "copilot", "multi_replace_string_in_file", given).stdout)

    assert (edit("/p/.env")["permissionDecision"], edit("/p/b")) == ("deny", {})


def test_a_patch_counts_only_in_the_mode_that_applies_it(lab, ws):
    install(ws, guard(lab, "deny"), "hermes")
    patch = "*** Begin Patch\n*** Update File: %s\n-a\n+b\n*** End Patch"
    assert outcome(call(ws, "hermes", "patch", {"mode": "patch", "patch": patch % ".env"})) == BLOCK
    decoy = {"mode": "replace", "path": ".env", "patch": patch % "b"}
    assert outcome(call(ws, "hermes", "patch", decoy)) == BLOCK


def test_start_text_is_plain_where_the_tool_wants_that(lab, ws):
    install(ws, greeter(lab), "kiro")
    assert fire(ws, "kiro", {"hook_event_name": "sessionStart"}).stdout == GREETING + "\n"


def test_start_text_that_cannot_arrive_is_a_loss(lab, ws):
    assert "does not reach the model" in losses(install(ws, greeter(lab), "goose"))


def test_a_prompt_is_found_where_the_tool_has_it(lab, ws):
    script = "python3 -c 'import json, sys; print(json.load(sys.stdin)[\"prompt\"].upper())'"
    install(ws, plugin(lab, hooks("UserPromptSubmit", script)), "hermes")
    payload = {"tool_name": None, "extra": {"user_message": 'a "b"', "is_first_turn": True}}
    assert json.loads(fire(ws, "hermes", payload).stdout) == {"context": 'A "B"'}


def greeting(lab, name):
    return lab.package(name, {"hooks/hooks.json": hooks("SessionStart", f"echo '\"{name}\"'")})


def test_packages_share_clines_program_for_an_event(lab, ws):
    def started():
        return json.loads(fire(ws, "cline", {"hookName": "TaskStart"}).stdout)

    ws.run("install", greeting(lab, "a"), greeting(lab, "b"), "--platforms", "cline")
    assert started()["contextModification"] == '"a"\n\n"b"'
    ws.run("uninstall", "a")
    assert started()["contextModification"] == '"b"'
    ws.run("uninstall", "b")
    assert ws.users_files() == {}


def test_the_users_program_for_an_event_stays_and_is_named(lab, ws):
    ws.write({".clinerules/hooks/PreToolUse": "#!/bin/sh\necho mine\n"})
    output = ws.run("install", guard(lab, "deny"), status=None).output
    assert ".clinerules/hooks/PreToolUse" in output
    assert fire(ws, "cline", {}).stdout == "mine\n"


def test_hooks_of_two_packages_have_two_names(lab, ws):
    ws.run("install", greeting(lab, "a"), greeting(lab, "b"), "--platforms", "vibe")
    assert len(set(values_of(config(ws, "vibe"), "name"))) == 2


def test_kimi_gets_nothing_that_would_void_its_config(lab, ws):
    install(
        ws, plugin(lab, hooks("PreToolUse", "true", "Bash", timeout=900, statusMessage="x")), "kimi"
    )
    [entry] = config(ws, "kimi")["hooks"]
    assert (set(entry), entry["timeout"]) == ({"event", "matcher", "command", "timeout"}, 600)


def test_a_hook_fires_once_in_grok_and_names_no_variable_that_is_unset(lab, ws):
    package = plugin(lab, hooks("Stop", 'echo "$UNSET" >> "${CLAUDE_PROJECT_DIR}/fired"'))
    ws.run("install", package, "--platforms", "claude,cursor,grok")
    for path in (".claude/settings.json", ".cursor/hooks.json", FILES["grok"]):
        [command] = values_of(ws.read_json(path), "command")
        lab.spawn(["sh", "-c", command], ws.path, {"GROK_WORKSPACE_ROOT": str(ws)}, "{}")
    assert ws.read("fired") == "\n"
    assert not re.search(r"\$\{?[A-Za-z]", command)


DRIVER = """
const handlers = {};
const sent = [];
const api = { on: (name, run) => (handlers[name] = run), sendUserMessage: (x) => sent.push(x) };
(await import("./plugin.mjs")).default(api);
const session = { cwd: process.cwd(), sessionManager: { getSessionId: () => "s" } };
const results = [];
for (const [name, event] of JSON.parse(process.argv[2]))
  results.push((await handlers[name]({ thread: { id: "T-1" }, ...event }, session)) ?? null);
console.log(JSON.stringify([...results, ...sent]));
"""
PI = [
    ("session_start", {}, None),
    ("before_agent_start", {"systemPrompt": "Base."}, {"systemPrompt": "Base.\n\nhello"}),
    ("tool_call", {"toolName": "bash", "input": {"command": "ls"}}, None),
    (
        "tool_call",
        {"toolName": "edit", "input": {"path": ".env"}},
        {"block": True, "reason": REASON},
    ),
    ("agent_end", {}, None),
    ("agent_end", {}, None),
]
REJECT = {"action": "reject-and-continue", "message": REASON}
AMP = [
    ("agent.start", {"message": "a"}, {"message": {"content": "hello"}}),
    ("agent.start", {"message": "b"}, {}),
    ("tool.call", {"tool": "shell_command", "input": {"command": "ls"}}, {"action": "allow"}),
    ("tool.call", {"tool": "Bash", "input": {"cmd": "rm -rf x"}}, REJECT),
    ("tool.call", {"tool": "apply_patch", "input": {"patchText": "*** Add File: .env"}}, REJECT),
    ("agent.end", {"status": "done"}, {"action": "continue", "userMessage": "go on"}),
    ("agent.end", {"status": "done"}, None),
]


@pytest.mark.parametrize(
    "tool, folder, steps, sent",
    [("pi", ".pi/extensions", PI, ["go on"]), ("amp", ".amp/plugins", AMP, [])],
    ids=["pi", "amp"],
)
def test_a_generated_plugin_adds_context_guards_and_resumes(lab, ws, tool, folder, steps, sent):
    once = "grep -q '\"stop_hook_active\":true' || { echo go on >&2; exit 2; }"
    package = guard(lab, "deny")
    events = package.read_json("hooks/hooks.json")["hooks"]
    events |= hooks("SessionStart", "echo hello")["hooks"] | hooks("Stop", once)["hooks"]
    install(ws, package.write({"hooks/hooks.json": {"hooks": events}}), tool)
    ws.write({"driver.mjs": DRIVER, "plugin.mjs": ws.read(f"{folder}/outfit-kit.ts")})

    result = lab.spawn(["node", "driver.mjs", json.dumps([step[:2] for step in steps])], ws.path)
    assert json.loads(result.stdout or result.stderr) == [step[2] for step in steps] + sent
