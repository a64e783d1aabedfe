"""Asks Qwen Code what it loads."""

from __future__ import annotations

import re

from .mock_api import Json, text_of
from .session import DUMMY_KEY, Report, Session
from .support import grep, init_event, json_lines, require_request, without


def qwen_init(session: Session) -> Json:
    output = session.run(
        *(["--yolo"] if session.api.call else []),
        "--auth-type",
        "openai",
        "-o",
        "stream-json",
        "-p",
        session.prompt,
    )
    return init_event(json_lines(output))


def ask(session: Session, report: Report) -> None:
    """A skill hidden from the model is only a slash command, and is listed as one."""
    session.env |= {
        "OPENAI_API_KEY": DUMMY_KEY,
        "OPENAI_BASE_URL": f"{session.api.url}/v1",
        "OPENAI_MODEL": "mock",
        "QWEN_CODE_NO_RELAUNCH": "true",
    }
    session.run("mcp", "approve", "--all")
    init = qwen_init(session)
    report.errors += grep("(?i)invalid|failed|skipping", session.stderr)
    skills = re.findall(
        r"<skill>\s*<name>\s*(.*?)\s*</name>.*?<location>\s*(.*?)\s*</location>",
        text_of(require_request(session)),
        re.S,
    )
    built_in = qwen_init(session.blank())
    report.skills = [name for name, place in skills if place in ("project", "user", "extension")]
    report.commands = without(init["slash_commands"], built_in["slash_commands"], report.skills)
    report.agents = without(init["agents"], built_in["agents"])
    report.mcp_status = {server["name"]: server["status"] for server in init["mcp_servers"]}
