#!/usr/bin/env python3
"""Turn text files into C strings: run.sh becomes `embedded_run_sh`.

Usage: embed-text.py OUTPUT.c FILE...
"""

import json
import sys
from pathlib import Path


def definition(path: Path) -> str:
    lines = path.read_text(encoding="ascii").splitlines(keepends=True)
    text = "\n".join(json.dumps(line).replace("?", "\\?") for line in lines)  # "??x" is a trigraph.
    return f"const char embedded_{path.name.replace('.', '_')}[] =\n{text};\n"


def main() -> None:
    output, *inputs = map(Path, sys.argv[1:])
    output.write_text("".join(map(definition, inputs)), encoding="ascii")


if __name__ == "__main__":
    main()
