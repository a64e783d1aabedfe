"""Asks Copilot CLI what it loads."""

from __future__ import annotations

import re

from .mock_api import text_of
from .session import DUMMY_KEY, Report, Session
from .support import grep, json_lines, merge_json, require_request


def ask(session: Session, report: Report) -> None:
    session.env |= {
        "COPILOT_OFFLINE": "true",
        "COPILOT_PROVIDER_API_KEY": DUMMY_KEY,
        "COPILOT_PROVIDER_BASE_URL": f"{session.api.url}/v1",
        "COPILOT_MODEL": "mock",
    }
    config = session.config_dir("COPILOT_HOME", ".copilot") / "config.json"
    merge_json(config, {"trustedFolders": [str(session.workspace)]})
    output = json_lines(
        session.run("-p", session.prompt, "--allow-all-tools", "--output-format", "json")
    )
    last = {event["type"]: event.get("data", {}) for event in output}
    agents = text_of(require_request(session)).partition("User-provided custom agents:")[2]
    report.agents = re.findall(r"^- \*\*(.+?)\*\*: ", agents.partition("\nobject\n")[0], re.M)
    for skill in last.get("session.skills_loaded", {}).get("skills", []):
        if skill["source"] != "builtin":
            is_skill = skill.get("path", "").lower().endswith("/skill.md")
            (report.skills if is_skill else report.commands).append(skill["name"])
    servers = last.get("session.mcp_servers_loaded", {}).get("servers", [])
    report.mcp_status = {server["name"]: server["status"] for server in servers}
    session.run("skill", "list", "--json")
    report.errors += [line.lstrip("\u2022 ") for line in grep("^ +\u2022", session.stderr)]
