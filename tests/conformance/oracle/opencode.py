"""Asks OpenCode what it loads."""

from __future__ import annotations

import json
import re
import urllib.error
import urllib.request

from .mock_api import Json
from .session import DUMMY_KEY, OracleError, Report, Session
from .support import without

OPENCODE_BUILTIN_COMMANDS = ("init", "review")
OPENCODE_NOISE = re.compile("background dependency install failed")


def ask(session: Session, report: Report) -> None:
    options = {"baseURL": f"{session.api.url}/v1", "apiKey": DUMMY_KEY}
    provider = {"npm": "@ai-sdk/openai-compatible", "options": options, "models": {"mock": {}}}
    config = {"model": "oracle/mock", "provider": {"oracle": provider}}
    session.env |= {
        "OPENCODE_CONFIG_CONTENT": json.dumps(config),
        "OPENCODE_DISABLE_AUTOUPDATE": "1",
        "OPENCODE_DISABLE_MODELS_FETCH": "1",
        "npm_config_offline": "true",  # it installs its plugin SDK at start-up
    }
    with session.talk("serve", "--print-logs", "--log-level", "WARN") as server:
        url = next(line for line in server.lines() if "listening on" in line).split()[-1]

        def fetch(path: str, body: Json = None) -> Json:
            data = None if body is None else json.dumps(body).encode()
            request = urllib.request.Request(url + path, data, {"Content-Type": "application/json"})
            try:
                with urllib.request.urlopen(request, timeout=session.timeout) as response:
                    return json.load(response)
            except urllib.error.HTTPError as error:
                raise OracleError(f"{path}: {error.read().decode()}") from None

        report.agents = [agent["name"] for agent in fetch("/agent") if not agent.get("native")]
        report.skills = [s["name"] for s in fetch("/skill") if s["location"] != "<built-in>"]
        commands = fetch("/command")
        names = (command["name"] for command in commands if command.get("source") == "command")
        overridden = fetch("/config").get("command", {})
        report.commands = without(names, without(OPENCODE_BUILTIN_COMMANDS, overridden))
        report.mcp_status = {name: state["status"] for name, state in fetch("/mcp").items()}
        chat = f"/session/{fetch('/session', {})['id']}"
        if session.prompt.startswith("/"):
            name, _, arguments = session.prompt[1:].partition(" ")
            fetch(f"{chat}/command", {"command": name, "arguments": arguments})
        else:
            fetch(f"{chat}/message", {"parts": [{"type": "text", "text": session.prompt}]})
    problems = re.findall(r"level=(?:WARN|ERROR) .*?message=(.*)", session.stderr)
    report.errors += [problem for problem in problems if not OPENCODE_NOISE.search(problem)]
