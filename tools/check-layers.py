"""Checks that includes go one way: a layer includes only itself and the layers before it."""

import re
import sys
from pathlib import Path

SOURCE = Path(__file__).resolve().parents[1] / "src"
INCLUDE = re.compile(r'#include "([\w-]+)/')


def layers() -> list[str]:
    listed = (SOURCE / "meson.build").read_text().partition("layers = [")[2].partition("]")[0]
    return [*re.findall(r"'([\w-]+)'", listed), "api", "cli"]


def main() -> int:
    order = layers()
    faults = [
        f"src/{folder.name}: not a layer of src/meson.build"
        for folder in SOURCE.iterdir()
        if folder.is_dir() and folder.name not in order
    ]
    for rank, layer in enumerate(order):
        for path in sorted((SOURCE / layer).rglob("*.[ch]")):
            for number, line in enumerate(path.read_text().splitlines(), 1):
                found = INCLUDE.match(line)
                if found and found[1] in order[rank + 1 :]:
                    place = path.relative_to(SOURCE.parent)
                    faults.append(f"{place}:{number}: {layer} must not include {found[1]}")
    for fault in faults:
        print(fault, file=sys.stderr)
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
