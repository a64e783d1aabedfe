"""Claude Code itself installs what `pack --format claude-plugin` makes."""

import os
import shutil
import subprocess

from conftest import run_oracle
from harness import STARTER, Lab


def test_claude_code_installs_and_loads_a_packed_plugin(tmp_path):
    lab = Lab(tmp_path)
    workspace = lab.workspace("project")
    plugin = workspace.json("pack", STARTER, "--format", "claude-plugin", "-o", "../out")["data"][
        "path"
    ]
    isolated = ["unshare", "-n" if os.geteuid() == 0 else "-rn", shutil.which("claude")]
    env = {"HOME": str(lab.home), "PATH": os.environ["PATH"], "ANTHROPIC_API_KEY": "made-up"}
    for words in (
        ["validate", plugin],
        ["marketplace", "add", plugin],
        ["install", "starter@starter"],
    ):
        argv = [*isolated, "plugin", *words]
        result = subprocess.run(
            argv, cwd=workspace, env=env, capture_output=True, text=True, timeout=120
        )
        assert result.returncode == 0, result.stdout + result.stderr

    report = run_oracle("claude", workspace, "--home", lab.home)
    assert {"starter:release-notes", "starter:shell", "starter:explain"} <= {
        *report.skills,
        *report.commands,
    }
    assert report.agents == ["starter:reviewer"]
    assert len(report.mcp) == 1
    assert (STARTER / "rules/commits.md").read_text().splitlines()[-1] in report.context
    assert not any("starter" in error and "MCP" not in error for error in report.errors)
