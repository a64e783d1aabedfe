"""Runs outfit with faults.c preloaded."""

import functools
import os
import subprocess
import tempfile
from pathlib import Path

INJECTED = "fault injected"


@functools.cache
def _library():
    folder = tempfile.TemporaryDirectory(prefix="outfit-faults-")
    path = Path(folder.name) / "faults.so"
    source = Path(__file__).with_suffix(".c")
    compiler = os.environ.get("CC", "cc").split()
    subprocess.run(
        [*compiler, "-D_GNU_SOURCE", "-shared", "-fPIC", "-o", path, source, "-ldl"], check=True
    )
    return folder, path


def preload(fault=None, at=0, **file_system):
    """The environment for `fault` at write point `at`. One thread keeps the points in order."""
    env = {"LD_PRELOAD": str(_library()[1]), "OUTFIT_THREADS": "1", **file_system}
    return env if fault is None else env | {"FAULT": fault, "FAULT_AT": str(at)}
