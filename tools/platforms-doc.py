#!/usr/bin/env python3
"""Print docs/platforms.md from what an outfit binary says of its built-in platforms.

Usage: tools/platforms-doc.py build/outfit > docs/platforms.md
"""

import json
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

KINDS = {
    "instructions": "Instructions",
    "rules": "Rules",
    "commands": "Commands",
    "agents": "Agents",
    "skills": "Skills",
    "mcp": "MCP",
    "hooks": "Hooks",
    "permissions": "Permissions",
    "ignore": "Ignore",
}
KNOWN = {"client": "real client", "vendor": "vendor's docs", "second-hand": "second-hand"}

INTRODUCTION = """\
# Platforms

<!-- Generated: edit data/platforms/, then run tools/platforms-doc.py build/outfit. -->

outfit knows {count} tools. `outfit platforms show ID` says where each kind of content goes in your
project, and [flows.md](flows.md) how to disable, move or add a tool.

A tick means that the tool has a form of its own for that kind, and `-g` that it has one only in
user scope. Without one, a command or rule takes its nearest working form, which is a skill or a
section of the instructions; what cannot be carried over is reported.

"Known from" says how far to trust a row:

- **real client**: the layout was seen to load in the tool itself.
- **vendor's docs**: the main paths are from the vendor's documentation or source, and some details
  are second-hand. The tool was not run.
- **second-hand**: from third parties, such as other installers. The tool was not run.
"""

DETECTION = """\
A tool is detected in a project if one of its signals exists there, in that letter case. One with no
signal has to be named with `--platforms`. A signal that outfit itself created for another tool does
not count. Each variable moves the tool's files with `-g`, as it does for the tool.
"""


@dataclass
class Tool:
    """`outfit platforms show` in each scope."""

    project: dict[str, Any]
    user: dict[str, Any]

    @property
    def definition(self) -> dict[str, Any]:
        definition: dict[str, Any] = self.project["definition"]
        return definition


def ask(outfit: Path, *arguments: str) -> dict[str, Any]:
    with tempfile.TemporaryDirectory() as scratch:
        home = Path(scratch, "home")
        home.mkdir()
        command = [str(outfit), "platforms", *arguments, "--json"]
        output = subprocess.check_output(command, cwd=scratch, env={"HOME": str(home)})
    data: dict[str, Any] = json.loads(output)["data"]
    return data


def places(shown: dict[str, Any], kind: str) -> list[str]:
    return [route["to"] for route in shown["routes"] if route["kind"] == kind]


def code(texts: list[str]) -> str:
    return ", ".join(f"`{text}`" for text in texts)


def table(header: list[str], rows: list[list[str]]) -> str:
    return "".join(f"| {' | '.join(row)} |\n" for row in [header, ["---"] * len(header), *rows])


def support_row(tool: Tool) -> list[str]:
    marks = [
        "✓" if places(tool.project, kind) else "`-g`" if places(tool.user, kind) else ""
        for kind in KINDS
    ]
    return [tool.project["name"], *marks, KNOWN[tool.definition["known"]]]


def signals(tool: Tool) -> list[str]:
    root_dir, root_file = tool.project["rootDir"], tool.project["rootFile"]
    roots = [root_dir and f"{root_dir}/", root_file]
    listed = tool.definition.get("detection", roots)
    return [signal for signal in listed if signal not in (None, "AGENTS.md")]


def identity_row(tool: Tool) -> list[str]:
    user = tool.definition.get("user") or {}
    folder = user.get("rootDir") or f"~/{tool.project['rootDir']}"
    return [
        tool.project["name"],
        code([tool.project["id"], *tool.project["aliases"]]),
        code(signals(tool)),
        code([f"{folder}/"] if tool.user["routes"] else []),
        code(list(user.get("env", {}))),
    ]


def main() -> None:
    outfit = Path(sys.argv[1]).resolve()
    ids = [platform["id"] for platform in ask(outfit, "list")["platforms"]]
    tools = [Tool(ask(outfit, "show", name), ask(outfit, "show", name, "-g")) for name in ids]
    tools.sort(
        key=lambda tool: (not tool.definition.get("wellKnown"), tool.project["name"].lower())
    )
    identity_header = ["Tool", "Id and aliases", "Signals", "User folder", "Variables"]
    parts = [
        INTRODUCTION.format(count=len(tools)),
        "## What each tool takes\n",
        table(["Tool", *KINDS.values(), "Known from"], [support_row(tool) for tool in tools]),
        "## Names and detection\n",
        DETECTION,
        table(identity_header, [identity_row(tool) for tool in tools]),
    ]
    sys.stdout.buffer.write("\n".join(parts).encode())


if __name__ == "__main__":
    main()
