"""Asks Gemini CLI what it loads."""

from __future__ import annotations

import hashlib
import re

from .mock_api import text_of
from .session import DUMMY_KEY, Report, Session
from .support import merge_json, read_file, require_request, without

GEMINI_BUILTIN_AGENTS = ("codebase_investigator", "cli_help", "generalist")
GEMINI_MODEL = ("-m", "gemini-2.5-pro")  # a fixed model spares the routing request
GEMINI_PROBLEM = re.compile(
    r"^(?:Agent loading error.*(?:\n(?:\(|Unrecognized|[\w.]+: ).*)*"
    r"|.*(?:conflict detected|Invalid |FileCommandLoader|not trusted|untrusted|Error in).*)",
    re.M,
)


def prepare_gemini(session: Session) -> None:
    folder = session.config_dir("GEMINI_CLI_HOME", ".", ".gemini")
    merge_json(
        folder / "settings.json",
        {
            "security": {"auth": {"selectedType": "gemini-api-key"}},
            "privacy": {"usageStatisticsEnabled": False},
            "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
        },
    )
    merge_json(folder / "trustedFolders.json", {str(session.workspace): "TRUST_FOLDER"})
    hashes = {}
    for agent in session.workspace.glob(".gemini/agents/*.md"):
        if name := re.search(r"""^name:\s*["']?([\w-]+)""", read_file(agent), re.M):
            hashes[name[1]] = hashlib.sha256(agent.read_bytes()).hexdigest()
    merge_json(folder / "acknowledgments" / "agents.json", {str(session.workspace): hashes})


def gemini_help(session: Session) -> str:
    """Only the interactive /help lists the commands that were really loaded."""
    prepare_gemini(session)
    return session.screen(
        "--screen-reader",
        *GEMINI_MODEL,
        ready="Type your message",
        line="/help",
        until="Keyboard Shortcuts",
    )


def ask(session: Session, report: Report) -> None:
    session.env |= {
        "GEMINI_API_KEY": DUMMY_KEY,
        "GOOGLE_GEMINI_BASE_URL": session.api.url,
        "GEMINI_CLI_NO_RELAUNCH": "true",
    }
    prepare_gemini(session)
    session.run(*GEMINI_MODEL, *(["--yolo"] if session.api.call else []), "-p", session.prompt)
    report.errors += GEMINI_PROBLEM.findall(session.stderr)
    text = text_of(require_request(session))
    skills = re.findall(r"<skill>\s*<name>(.*?)</name>.*?<location>(.*?)</location>", text, re.S)
    report.skills = [name for name, path in skills if "/builtin/" not in path]
    report.agents = without(re.findall(r"^- ([\w-]+) -> ", text, re.M), GEMINI_BUILTIN_AGENTS)

    listing = session.run("mcp", "list") + session.stderr
    servers = re.findall(r"^\S (\S+?)(?: \(from .*?\))?: .* - (\w+)$", listing, re.M)
    report.mcp_status = {name: status.lower() for name, status in servers}

    if any(session.root.rglob("commands")):
        command = re.compile(r"^ /(\S+) - ", re.M)
        shown = gemini_help(session)
        built_in = command.findall(gemini_help(session.blank()))
        from_skills = (name.replace(" ", "-") for name in report.skills)
        report.commands = without(set(command.findall(shown)), built_in, from_skills)
        report.errors += re.findall(r"\[FileCommandLoader\].*", shown)
