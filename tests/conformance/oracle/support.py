"""Small helpers that the clients' probes share."""

from __future__ import annotations

import json
import re
from collections.abc import Iterable
from pathlib import Path

from .mock_api import Json
from .session import OracleError, Session


def merge_json(path: Path, patch: dict[str, Json]) -> None:
    """Merge `patch` into a JSON file of the throw-away home."""

    def merge(old: Json, new: Json) -> Json:
        if isinstance(old, dict) and isinstance(new, dict):
            return {**old, **{key: merge(old.get(key), value) for key, value in new.items()}}
        return new

    replace_file(path, json.dumps(merge(json.loads(read_file(path) or "{}"), patch)))


def read_file(path: Path) -> str:
    return path.read_text("utf-8", "replace") if path.is_file() else ""


def replace_file(path: Path, text: str) -> None:
    """Write a new file, never through a link to the caller's own."""
    path.parent.mkdir(parents=True, exist_ok=True)
    path.unlink(missing_ok=True)
    path.write_text(text, "utf-8")


def grep(pattern: str, text: str) -> list[str]:
    return [line.strip() for line in text.splitlines() if re.search(pattern, line)]


def json_lines(text: str) -> list[Json]:
    return [json.loads(line) for line in text.split("\n") if line.startswith("{")]


def without(names: Iterable[str], *unwanted: Iterable[str]) -> list[str]:
    drop = set().union(*unwanted)
    return [name for name in names if name not in drop]


def require_request(session: Session) -> Json:
    if request := session.api.main_request():
        return request
    raise OracleError("the client sent nothing to the model")


def init_event(messages: Iterable[Json]) -> Json:
    for message in messages:
        if message.get("subtype") == "init":
            return message
    raise OracleError("the client printed no init event")
