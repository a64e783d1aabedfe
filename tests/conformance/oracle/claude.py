"""Asks Claude Code what it loads."""

from __future__ import annotations

import re
from collections.abc import Iterable

from .mock_api import Json, text_of
from .session import DUMMY_KEY, OracleError, Report, Session
from .support import init_event, merge_json, read_file, require_request, without


def ask(session: Session, report: Report) -> None:
    session.env |= {
        "ANTHROPIC_API_KEY": DUMMY_KEY,
        "ANTHROPIC_BASE_URL": session.api.url,
        "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
    }
    merge_json(session.config_dir("CLAUDE_CONFIG_DIR", ".") / ".claude.json", {})
    log = session.root / "claude.log"
    with session.talk(
        "-p",
        "--input-format",
        "stream-json",
        "--output-format",
        "stream-json",
        "--verbose",
        "--allowedTools",
        "Bash",
        "--debug-file",
        str(log),
    ) as claude:

        def control(subtype: str) -> Json:
            request = {"subtype": subtype}
            claude.send({"type": "control_request", "request_id": subtype, "request": request})
            reply = next(m for m in claude.messages() if m["type"] == "control_response")
            if "error" in reply["response"]:
                raise OracleError(f"{subtype}: {reply['response']['error']}")
            return reply["response"]["response"]

        commands = control("initialize")["commands"]
        usage = control("get_context_usage")
        report.hooks = [hook["event"] for hook in control("get_hooks_listing")["hooks"]]
        claude.send({"type": "user", "message": {"role": "user", "content": session.prompt}})
        init = init_event(claude.messages())
        next(m for m in claude.messages() if m["type"] == "result")

    def names(entries: Iterable[Json]) -> set[str]:
        return {name for entry in entries for name in (entry["name"], *entry.get("aliases", ()))}

    custom = names(command for command in commands if not command.get("builtin"))
    offered = usage.get("skills", {}).get("skillFrontmatter", [])
    # Skills with `user-invocable: false` are in no command list, only in the request.
    listed = re.findall(r"^- (\S+?)(?: \(.*?\))?(?:: |$)", text_of(require_request(session)), re.M)
    hidden = without((s["name"] for s in offered if s["source"] != "built-in"), names(commands))
    report.skills = [name for name in dict.fromkeys(init["skills"]) if name in custom]
    report.skills += [name for name in hidden if name in listed]
    report.commands = without(custom.intersection(init["slash_commands"]), report.skills)
    report.agents = [agent["agentType"] for agent in usage["agents"]]
    report.mcp_status = {server["name"]: server["status"] for server in init["mcp_servers"]}
    problems = re.findall(r"^\S+ \[(?:ERROR|WARN)\] (.*)", read_file(log), re.M)
    report.errors += problems + [text_of(error) for error in init.get("plugin_errors", [])]
