"""A package with every kind of content, saved as untidily as real ones are."""

SERVER = '''\
"""An MCP server that answers only if it was given its variable and its plugin's root."""
import json, os, sys

if os.environ["KIT_KEY"] != "key-from-the-user" or sys.argv[1:] != ["two words", "plan-b"]:
    sys.exit("the variables did not arrive")
open(os.path.join(os.environ["CLAUDE_PLUGIN_ROOT"], "data/greeting.txt")).close()
for line in sys.stdin:
    request = json.loads(line)
    if "id" not in request:
        continue
    reply = {"error": {"code": -32601, "message": "unknown method"}}
    if request["method"] == "initialize":
        version = request["params"]["protocolVersion"]
        info = {"name": "kit", "version": "1"}
        offer = {"protocolVersion": version, "capabilities": {"tools": {}}, "serverInfo": info}
        reply = {"result": offer}
    elif request["method"] == "tools/list":
        tool = {"name": "echo", "description": "Echoes.", "inputSchema": {"type": "object"}}
        reply = {"result": {"tools": [tool]}}
    elif request["method"] == "ping":
        reply = {"result": {}}
    print(json.dumps({"jsonrpc": "2.0", "id": request["id"], **reply}), flush=True)
'''

GUARD = '''\
"""Refuses one word, in Claude Code's words, and lets all that it does not recognize pass."""
import json, sys

call = json.load(sys.stdin)
argument = {"Bash": "command", "Write": "file_path"}.get(call["tool_name"])
if "forbidden" in call["tool_input"].get(argument, ""):
    answer = {"hookEventName": "PreToolUse", "permissionDecision": "deny"}
    print(json.dumps({"hookSpecificOutput": {**answer, "permissionDecisionReason": "GUARD-MARK"}}))
'''

ROOT = "${CLAUDE_PLUGIN_ROOT}"
ENVIRONMENT = {"KIT_USER_KEY": "key-from-the-user"}
SKILLS = ["audit", "long-winded", "saved-on-windows"]
AGENTS = ["reader", "writer"]
COMMANDS = ["greet", "plain"]


def hook(command, **group):
    return [{**group, "hooks": [{"type": "command", "command": command, "timeout": 30}]}]


FILES = {
    "openpackage.yml": "name: kit\nversion: 1.0.0\n",
    "AGENTS.md": "ROOT-MARK: use tabs.\n",
    "skills/audit/SKILL.md": (
        "---\nname: Audit Things\ndescription: Use for: audits\nargument-hint: [a] [b]\n---\n"
        f"Read {ROOT}/data/greeting.txt.\n"
    ),
    "skills/audit/assets/logo.bin": b"\x00\xff\xfe\r\n",
    "skills/long-winded/SKILL.md": (
        f"---\nname: long-winded\ndescription: {'word ' * 400}\n---\nGo.\n"
    ),
    "skills/saved-on-windows/SKILL.md": "\ufeff---\r\ndescription: Has no name.\r\n---\r\nGo.\r\n",
    "agents/reader.md": (
        "---\nname: reader\ndescription: Reads: never writes\ntools: Read, Grep\n"
        "model: sonnet\ncolor: blue\n---\nRead the code.\n"
    ),
    "agents/team/writer.md": (
        "---\nname: writer\ndescription: Writes.\nmodel: inherit\n---\nWrite.\n"
    ),
    "commands/greet.md": (
        "---\ndescription: Greets\nargument-hint: [who]\nmodel: sonnet\n---\n"
        "GREET-MARK <$ARGUMENTS>\n"
    ),
    "commands/plain.md": "A command with no header.\n",
    "rules/always.md": "RULE-MARK: be brief.\n",
    "rules/scoped.mdc": (
        "---\ndescription: C style\nglobs: **/*.c\nalwaysApply: false\n---\nSCOPED-MARK\n"
    ),
    ".mcp.json": {
        "kit": {
            "command": "python3",
            "args": [f"{ROOT}/server.py", "two words", "${KIT_UNSET:-plan-b}"],
            "env": {"KIT_KEY": "${KIT_USER_KEY}"},
        },
    },
    "server.py": SERVER,
    "hooks/hooks.json": {
        "hooks": {
            "SessionStart": hook(f"{ROOT}/hooks/start", matcher="startup|clear"),
            "PreToolUse": hook(f'python3 "{ROOT}/hooks/guard.py"', matcher="Bash|Write"),
        },
    },
    "hooks/start": (
        '# Not executable, and prints plain text.\ncat "$CLAUDE_PLUGIN_ROOT/data/greeting.txt"\n'
    ),
    "hooks/guard.py": GUARD,
    "data/greeting.txt": 'START-MARK says "hi" \\ café\n',
    "permissions.jsonc": {
        "allow": ["Bash(git status:*)"],
        "deny": ["Bash(mkdir:*)", "Read(./.env)"],
    },
    "ignore": "secrets/\n",
}
