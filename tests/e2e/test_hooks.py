"""Hooks: what is written for each tool, and what it does when the tool runs it."""

import json
import shutil

import pytest
from harness import skill

ROOT = "${CLAUDE_PLUGIN_ROOT}"
GREETING = 'say "hi" \\ & café\nsecond line'
GUARD = """import json, sys
call = json.load(sys.stdin)
given = call["tool_input"]
if (call["tool_name"], given.get("command")) == ("Bash", "rm -rf x") or (
    call["tool_name"] in ("Edit", "Write") and given["file_path"].endswith(".env")
):
    if sys.argv[1] == "status":
        print('no "way"', file=sys.stderr)
        sys.exit(2)
    answer = {"permissionDecision": sys.argv[1], "permissionDecisionReason": 'no "way"'}
    print(json.dumps({"hookSpecificOutput": answer}, indent=2))
"""
FILES = {
    "claude": ".claude/settings.json",
    "codex": ".codex/hooks.json",
    "gemini": ".gemini/settings.json",
    "cursor": ".cursor/hooks.json",
    "copilot": ".github/hooks/kit.json",
}


def hooks(event, command, matcher=None, **keys):
    group = {"hooks": [{"type": "command", "command": command, **keys}]}
    return {"hooks": {event: [group | ({"matcher": matcher} if matcher else {})]}}


def plugin(lab, config, files=None):
    manifest = {".claude-plugin/plugin.json": {"name": "kit"}, "skills/s/SKILL.md": skill("s")}
    return lab.folder("kit", {**manifest, "hooks/hooks.json": config, **(files or {})})


def greeter(lab, files=None):
    scripts = {"hooks/start": 'cat "$CLAUDE_PLUGIN_ROOT/text"\n', "text": GREETING}
    config = hooks("SessionStart", f"{ROOT}/hooks/start", "startup|clear", timeout=5)
    return plugin(lab, config, scripts | (files or {}))


def guard(lab, how, matcher="Bash|Edit|Write|MultiEdit"):
    config = hooks("PreToolUse", f'python3 "{ROOT}/guard.py" {how}', matcher)
    return plugin(lab, config, {"guard.py": GUARD})


def handler(folder, tool):
    """The one handler in the tool's file."""
    [[entry]] = folder.read_json(FILES[tool])["hooks"].values()
    [found] = entry.get("hooks", [entry])
    return found


def fire(folder, tool, payload, cwd=".", env=None):
    found = handler(folder, tool)
    command = found.get("command") or found["bash"]
    return folder.lab.spawn(["sh", "-c", command], folder / cwd, env, json.dumps(payload))


def losses(result):
    return json.dumps(result["warnings"])


@pytest.mark.parametrize(
    "tool, read",
    [
        ("claude", lambda text: text),
        ("codex", lambda text: json.loads(text)["hookSpecificOutput"]["additionalContext"]),
        ("gemini", lambda text: json.loads(text)["hookSpecificOutput"]["additionalContext"]),
        ("cursor", lambda text: json.loads(text)["additional_context"]),
        ("copilot", lambda text: json.loads(text)["additionalContext"]),
    ],
)
def test_start_text_arrives_from_a_subfolder_of_a_moved_project(lab, ws, tool, read):
    ws.run("install", greeter(lab), "--platforms", tool)
    assert str(lab.root) not in ws.read(FILES[tool])
    shutil.move(ws.path, lab.root / "it's moved")
    moved = lab.folder("it's moved", {"deep/er/": None})

    assert read(fire(moved, tool, {"source": "startup"}, "deep/er").stdout) == GREETING
    before = moved.snapshot()
    moved.run("install")
    assert moved.snapshot() == before


def test_events_time_units_and_tool_names_are_the_tools_own(lab, ws):
    package = plugin(lab, hooks("PreToolUse", "true", "Bash|Edit", timeout=5))
    ws.run("install", package, "--platforms", "gemini,cursor,copilot,factory")

    [group] = ws.read_json(FILES["gemini"])["hooks"]["BeforeTool"]
    assert (group["matcher"], group["hooks"][0]["timeout"]) == ("run_shell_command|replace", 5000)
    assert ws.read_json(FILES["cursor"])["version"] == 1
    assert ws.read_json(FILES["cursor"])["hooks"]["preToolUse"][0]["matcher"].startswith("Shell|")
    assert handler(ws, "copilot")["timeoutSec"] == 5
    assert ws.read_json(".factory/hooks.json")["PreToolUse"][0]["matcher"].startswith("Execute|")


def test_a_matcher_on_the_cause_holds_in_a_tool_that_has_none(lab, ws):
    ws.run("install", greeter(lab), "--platforms", "copilot")
    assert "second line" in fire(ws, "copilot", {"source": "new"}).stdout
    assert json.loads(fire(ws, "copilot", {"source": "resume"}).stdout) == {}


@pytest.mark.parametrize("how", ["deny", "ask", "status"])
@pytest.mark.parametrize(
    "tool, name, verdict, reason",
    [
        ("gemini", "run_shell_command", "decision", "reason"),
        ("cursor", "Shell", "permission", "agent_message"),
        ("copilot", "run_in_terminal", "permissionDecision", "permissionDecisionReason"),
    ],
)
def test_a_guard_refuses_in_the_tools_own_words(lab, ws, tool, name, verdict, reason, how):
    ws.run("install", guard(lab, how), "--platforms", tool)

    def answer(command):
        call = {"tool_name": name, "tool_input": {"command": command}}
        return json.loads(fire(ws, tool, call).stdout)

    refusal = answer("rm -rf x")
    assert refusal[verdict] == ("ask" if (tool, how) == ("copilot", "ask") else "deny")
    assert refusal[reason] == 'no "way"'
    assert answer('echo "tool_name": "\\') == {}


def test_a_guard_on_files_sees_each_file_of_a_patch(lab, ws):
    ws.run("install", guard(lab, "deny"), "--platforms", "codex")

    def apply(second):
        patch = f"*** Begin Patch\n*** Add File: a\n+x\n*** Update File: {second}\n-y\n+z\n"
        return fire(ws, "codex", {"tool_name": "apply_patch", "tool_input": {"command": patch}})

    assert (apply(".env").returncode, apply(".env").stderr) == (2, 'no "way"\n')
    assert apply("b").returncode == 0


def test_an_argument_that_looks_like_a_patch_does_not_hide_a_call(lab, ws):
    ws.run("install", guard(lab, "deny"), "--platforms", "gemini")
    given = {"file_path": ".env", "content": "x" * 3_000_000, "input": "*** Begin Patch\n"}
    result = fire(ws, "gemini", {"tool_name": "write_file", "tool_input": given})
    assert json.loads(result.stdout)["decision"] == "deny"


def test_a_guard_whose_matcher_does_not_translate_is_reported_and_left_out(lab, ws):
    result = ws.json("install", guard(lab, "deny", "Bash|Note.*k"), "--platforms", "gemini,claude")
    assert "guard's matcher" in losses(result)
    assert not ws.has(FILES["gemini"])
    assert ws.has(FILES["claude"])


def test_a_guard_blocks_when_its_launcher_is_gone(lab, ws):
    ws.run("install", guard(lab, "deny"), "--platforms", "claude")
    shutil.rmtree(ws / ".openpackage/plugins")
    assert fire(ws, "claude", {}).returncode == 2


def test_a_hook_fires_once_in_a_tool_that_reads_claudes_settings(lab, ws):
    ws.run("install", greeter(lab), "--platforms", "claude,cursor")
    in_cursor = {"CURSOR_PROJECT_DIR": str(ws)}

    assert fire(ws, "claude", {}, env=in_cursor).stdout == ""
    assert "second line" in fire(ws, "cursor", {}, env=in_cursor).stdout
    assert fire(ws, "claude", {}).stdout == GREETING


def test_the_workspaces_own_hook_stays_as_it_was_written(ws):
    config = hooks("PostToolUse", '"$CLAUDE_PROJECT_DIR"/format.sh', "Edit", statusMessage="Tidy")
    ws.write({".openpackage/hooks/hooks.json": config, ".claude/": None, ".cursor/": None})
    ws.run("install")

    assert ws.read_json(FILES["claude"]) == config
    assert not ws.has(FILES["cursor"])


def test_a_guard_that_a_tool_reads_untranslated_is_reported(ws):
    config = hooks("PreToolUse", "./guard.sh", "Bash")
    ws.write({".openpackage/hooks/hooks.json": config, ".claude/": None, ".cursor/": None})

    assert "may miss calls" in ws.refuses("install", "--strict")
    assert [loss["platform"] for loss in ws.json("install")["data"]["losses"]] == ["cursor"]


def test_the_workspaces_own_scripts_run_where_they_lie(ws):
    ws.write(
        {
            ".openpackage/hooks/hooks.json": hooks("SessionStart", f"{ROOT}/hooks/go"),
            ".openpackage/hooks/go": "#!/bin/sh\necho own\n",
        }
    )
    ws.run("install", "--platforms", "cursor")
    assert json.loads(fire(ws, "cursor", {}).stdout) == {"additional_context": "own"}


def test_a_program_with_arguments_gets_them_unsplit(lab, ws):
    config = hooks("Stop", "printf", args=["%s|", "a b", "${CLAUDE_PROJECT_DIR}/$x"])
    ws.run("install", plugin(lab, config), "--platforms", "claude")
    assert fire(ws, "claude", {}, env={"CLAUDE_PROJECT_DIR": "/p q"}).stdout == "a b|/p q/$x|"


def test_a_shipped_file_wins_for_its_tool_and_an_empty_one_does_not(lab, ws):
    shipped = {
        ".cursor-plugin/plugin.json": {"name": "kit", "hooks": "./hooks/hooks-cursor.json"},
        ".codex-plugin/plugin.json": {"name": "kit", "hooks": {}},
        "hooks/hooks-cursor.json": {"version": 1, "hooks": {"stop": [{"command": "./hooks/own"}]}},
        "hooks/own": 'echo "$CURSOR_PLUGIN_ROOT"\n',
    }
    ws.run("install", greeter(lab, shipped), "--platforms", "claude,cursor,codex")

    assert fire(ws, "cursor", {}).stdout == f"{ws}/.openpackage/plugins/kit\n"
    assert list(ws.read_json(FILES["claude"])["hooks"]) == ["SessionStart"]
    assert list(ws.read_json(FILES["codex"])["hooks"]) == ["SessionStart"]
    assert fire(ws, "claude", {}, env={"CURSOR_PROJECT_DIR": str(ws)}).stdout == ""


def test_hooks_in_copilots_form_run_elsewhere_unless_they_read_tool_calls(lab, ws):
    script = {"type": "command", "bash": ".github/hooks/log/log.sh", "env": {"MODE": "a b"}}
    config = {"version": 1, "hooks": {"sessionEnd": [script], "preToolUse": [script]}}
    package = plugin(lab, config, {"hooks/log.sh": 'echo "$MODE" > seen\n'})

    assert "another tool's form" in losses(ws.json("install", package, "--platforms", "claude"))
    fire(ws, "claude", {})
    assert ws.read("seen") == "a b\n"


@pytest.mark.parametrize("spelling", ["{}/text", '"{}/text"', "'{}/text'", '"$(echo "{}")"/text'])
def test_the_root_works_inside_any_quotes(lab, spelling):
    ws = lab.workspace("with space")
    package = plugin(lab, hooks("Stop", "cat " + spelling.format(ROOT)), {"text": "found"})
    ws.run("install", package, "--platforms", "claude")
    assert fire(ws, "claude", {}).stdout == "found"


def test_user_scope_runs_in_the_project_at_hand(lab, ws):
    package = plugin(lab, hooks("Stop", f'cat "{ROOT}/text"; pwd'), {"text": "in "})
    ws.run("install", "-g", package, "--platforms", "claude")
    command = handler(lab.home, "claude")["command"]
    assert lab.spawn(["sh", "-c", command], ws.path).stdout == f"in {ws}\n"


def test_what_a_tool_lacks_is_a_loss_that_strict_refuses(lab, ws):
    config = hooks("Notification", "true")
    config["hooks"] |= hooks("PostToolUse", "true", "Bash", **{"if": "Bash(git:*)"})["hooks"]
    output = ws.refuses("install", plugin(lab, config), "--platforms", "codex", "--strict", "-v")
    assert "no Notification event" in output
    assert '"if" condition' in output


def test_the_trust_step_is_named_and_not_granted(lab, ws):
    assert "trust" in ws.run("install", greeter(lab), "--platforms", "codex").output
    assert not lab.home.has(".codex")


def test_uninstall_leaves_the_users_own_hooks(lab, ws):
    ws.write({FILES["claude"]: hooks("SessionStart", "mine"), FILES["cursor"]: '{"version": 1}'})
    before = ws.users_files()
    ws.run("install", greeter(lab))
    assert (
        ws.read_json(FILES["claude"])["hooks"]["SessionStart"][0]["hooks"][0]["command"] == "mine"
    )
    ws.run("uninstall", "kit")
    assert ws.users_files() == before
    assert not ws.has(".openpackage/plugins/kit")


def test_support_files_come_only_when_something_needs_them(lab, ws):
    ws.run("install", plugin(lab, hooks("Stop", "true"), {"big.bin": "x"}), "--platforms", "claude")
    assert not ws.has(".openpackage/plugins")


DRIVER = """
const { OutfitHooks } = await import(process.argv[2]);
const plugin = await OutfitHooks({ directory: process.cwd() });
const system = [];
await plugin["experimental.chat.system.transform"]({ sessionID: "s" }, { system });
const attempt = (tool, args) =>
  plugin["tool.execute.before"]({ tool, sessionID: "s" }, { args })
    .then(() => "ran", (e) => e.message);
const results = [
  await attempt("bash", { command: "rm -rf x" }),
  await attempt("bash", { command: "ls" }),
  await attempt("write", { filePath: "/p/.env", content: "" }),
];
console.log(JSON.stringify({ system, results }));
"""


def test_the_opencode_plugin_adds_context_and_guards(lab, ws):
    start = hooks("SessionStart", "printf '%s' '`${x}` </script> \u2028 \"*/'")["hooks"]
    package = guard(lab, "deny")
    package.write(
        {"hooks/hooks.json": {"hooks": package.read_json("hooks/hooks.json")["hooks"] | start}}
    )
    ws.run("install", package, "--platforms", "opencode")
    ws.write({"driver.mjs": DRIVER, "plugin.mjs": ws.read(".opencode/plugins/outfit-kit.js")})

    result = lab.spawn(["node", "driver.mjs", "./plugin.mjs"], ws.path)
    assert json.loads(result.stdout or result.stderr) == {
        "system": ['`${x}` </script> \u2028 "*/'],
        "results": ['no "way"', "ran", 'no "way"'],
    }
