"""Asks Codex what it loads."""

from __future__ import annotations

import json
import re

from .mock_api import text_of
from .session import DUMMY_KEY, Report, Session
from .support import read_file, replace_file, without

CODEX_BUILTIN_AGENTS = ("default", "explorer", "worker")
CODEX_NOISE = re.compile("bubblewrap|Model metadata for")


def ask(session: Session, report: Report) -> None:
    """Codex has no custom commands, so `commands` stays empty."""
    session.env["ORACLE_API_KEY"] = DUMMY_KEY
    config = session.config_dir("CODEX_HOME", ".codex") / "config.toml"
    text = read_file(config) + (
        f'\n[model_providers.oracle]\nname = "oracle"\nbase_url = "{session.api.url}/v1"\n'
        'wire_api = "responses"\nenv_key = "ORACLE_API_KEY"\n'
    )
    text += f'[projects.{json.dumps(str(session.workspace))}]\ntrust_level = "trusted"\n'
    replace_file(config, text)

    where = {"cwds": [str(session.workspace)]}
    with session.talk("app-server") as codex:
        codex.call("initialize", {"clientInfo": {"name": "oracle", "version": "1"}})
        codex.send({"method": "initialized"})
        skills = codex.call("skills/list", where)["data"][0]
        hooks = codex.call("hooks/list", where)["data"][0]
        if hooks["hooks"]:
            state = {hook["key"]: {"trusted_hash": hook["currentHash"]} for hook in hooks["hooks"]}
            edit = {"keyPath": "hooks.state", "value": state, "mergeStrategy": "upsert"}
            codex.call("config/batchWrite", {"edits": [edit], "reloadUserConfig": True})
        # With an unknown model, every tool is described in the request itself.
        start = {"cwd": str(session.workspace), "model": "mock", "modelProvider": "oracle"}
        start |= {"approvalPolicy": "never", "sandbox": "danger-full-access"}
        thread = {"threadId": codex.call("thread/start", start)["thread"]["id"]}
        servers = codex.call("mcpServerStatus/list", thread)["data"]
        codex.call("turn/start", {**thread, "input": [{"type": "text", "text": session.prompt}]})
        codex.wait_for(lambda message: message.get("method") == "turn/completed")

    report.skills = [s["name"] for s in skills["skills"] if s["enabled"] and s["scope"] != "system"]
    roles = text_of(session.api.main_request().get("tools")).partition("Available roles:")[2]
    report.agents = without(re.findall(r"^(.+): \{$", roles, re.M), CODEX_BUILTIN_AGENTS)
    report.mcp_status = {server["name"]: server["runtimeStatus"] for server in servers}
    report.hooks = [h["eventName"][0].upper() + h["eventName"][1:] for h in hooks["hooks"]]
    report.errors += [f"{e['path']}: {e['message']}" for e in skills["errors"] + hooks["errors"]]
    report.errors += hooks["warnings"]
    for message in codex.notifications:
        if message["method"] in ("configWarning", "warning", "error"):
            params = message["params"]
            problem = params.get("summary") or params.get("message") or text_of(params)
            if not CODEX_NOISE.search(problem):
                report.errors.append(problem)
