#!/usr/bin/env python3
"""Turn data/ into the C table that src/platform/builtin.h declares.

Usage: embed-platforms.py DATA_FOLDER OUTPUT.c

Also writes OUTPUT.c.d, so that adding a data file is enough to rebuild the table.
"""

import json
import re
import sys
from pathlib import Path
from typing import Any

STRING_OR_COMMENT = re.compile(r'("(?:\\.|[^"\\])*")|//[^\n]*')
DETECTION_FIELDS = ("rootDir", "detection", "env")


def load(path: Path) -> dict[str, Any]:
    """Read JSON with line comments."""
    text = STRING_OR_COMMENT.sub(lambda match: match[1] or "", path.read_text(encoding="utf-8"))
    try:
        definition: dict[str, Any] = json.loads(text)
    except json.JSONDecodeError as error:
        sys.exit(f"{path}:{error.lineno}: {error.msg}")
    return definition


def c_string(text: str | None) -> str:
    if text is None:
        return "NULL"
    return json.dumps(text, ensure_ascii=False).replace("?", "\\?")  # "??x" is a trigraph.


def c_strings(texts: list[str] | None) -> str:
    if texts is None:
        return "NULL"
    return "(const char *const[]){" + ", ".join(map(c_string, [*texts, None])) + "}"


def c_json(value: object) -> str:
    return c_string(json.dumps(value, separators=(",", ":")))


def row(path: Path) -> str:
    definition = load(path)
    user = definition.get("user")
    if isinstance(user, dict):
        user = {field: user[field] for field in DETECTION_FIELDS if field in user}
    fields = {
        "id": c_string(path.stem),
        "name": c_string(definition["name"]),
        "aliases": c_strings(definition.get("aliases", [])),
        "program": c_string(definition.get("program")),
        "root_dir": c_string(definition.get("rootDir")),
        "root_file": c_string(definition.get("rootFile")),
        "detection": c_strings(definition.get("detection")),
        "well_known": json.dumps(definition.get("wellKnown", False)),
        "user": "NULL" if user is None else c_json(user),
        "definition": c_json(definition),
    }
    return "    {" + ", ".join(f".{name} = {value}" for name, value in fields.items()) + "},\n"


def main() -> None:
    data, output = map(Path, sys.argv[1:])
    folder = data / "platforms"
    shared = data / "global.jsonc"
    schemas = [data / "schemas" / f"{name}.schema.json" for name in ("manifest", "platforms")]
    manifest, platforms = (c_string(path.read_text(encoding="utf-8")) for path in schemas)
    files = sorted(folder.glob("*.jsonc"), key=lambda path: path.stem)
    output.write_text(
        '#include "platform/builtin.h"\n\n'
        f"const Builtin BUILTINS[] = {{\n{''.join(map(row, files))}}};\n"
        f"const size_t BUILTIN_COUNT = {len(files)};\n"
        f"const char BUILTIN_GLOBAL[] = {c_json(load(shared))};\n"
        f"const char MANIFEST_SCHEMA[] = {manifest};\n"
        f"const char PLATFORMS_SCHEMA[] = {platforms};\n",
        encoding="utf-8",
    )
    inputs = " ".join(str(path).replace(" ", "\\ ") for path in [folder, shared, *schemas, *files])
    Path(f"{output}.d").write_text(f"{output}: {inputs}\n", encoding="utf-8")


if __name__ == "__main__":
    main()
