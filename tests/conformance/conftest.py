"""Fixtures that install a package with outfit and ask the real clients about it."""

import json
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import kit
import pytest

HERE = Path(__file__).parent
sys.path.append(str(HERE.parent / "e2e"))

from harness import Lab  # noqa: E402

PLATFORMS = "claude,codex,gemini,opencode,qwen,copilot-cli"


def run_oracle(client, workspace, *options):
    variables = [f"--env={name}={value}" for name, value in kit.ENVIRONMENT.items()]
    argv = [sys.executable, "-B", "-m", "oracle", client, workspace, *variables, *options]
    result = subprocess.run(argv, cwd=HERE, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout[-4000:] + result.stderr
    return SimpleNamespace(**json.loads(result.stdout))


@pytest.fixture(scope="session")
def ask(tmp_path_factory):
    """Asks a client about the kit, installed for all six at once. The client gets a moved copy."""

    def install(selection, added):
        lab = Lab(tmp_path_factory.mktemp("lab"))
        workspace = lab.workspace("project")
        files = {path: text for path, text in kit.FILES.items() if not path.startswith(selection)}
        workspace.git("init", "-q")  # Clients look for a project's files up to its git root.
        workspace.run("install", lab.folder("kit", files | added), "--platforms", PLATFORMS, "-y")
        return workspace

    def ask(client, *options, without=(), added=None):
        return run_oracle(client, install(without, added or {}), *options)

    return ask
