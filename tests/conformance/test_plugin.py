"""Claude Code itself installs what `pack --format claude-plugin` makes."""

import os
import shutil
import subprocess

import kit
from conftest import run_oracle
from harness import Lab


def test_claude_code_installs_and_loads_a_packed_plugin(tmp_path):
    lab = Lab(tmp_path)
    files = {
        path: text for path, text in kit.FILES.items() if not path.startswith(".claude-plugin")
    }
    package = lab.package("kit", files)
    (package / "hooks/start").chmod(0o755)
    plugin = package.json("pack", "--format", "claude-plugin")["data"]["path"]

    workspace = lab.workspace("project")
    isolated = ["unshare", "-n" if os.geteuid() == 0 else "-rn", shutil.which("claude"), "plugin"]
    env = {"HOME": str(lab.home), "PATH": os.environ["PATH"], "ANTHROPIC_API_KEY": "made-up"}
    for words in (["validate", plugin], ["marketplace", "add", plugin], ["install", "kit@kit"]):
        result = subprocess.run(
            isolated + words, cwd=workspace, env=env, capture_output=True, timeout=120
        )
        assert result.returncode == 0, result.stdout + result.stderr

    report = run_oracle("claude", workspace, "--home", lab.home)
    expected = {f"kit:{name}" for name in [*kit.SKILLS, *kit.COMMANDS, "scoped"]}
    assert expected <= {*report.skills, *report.commands}
    assert report.agents == [f"kit:{name}" for name in kit.AGENTS]
    assert list(report.mcp_status.values()) == ["connected"]
    assert "RULE-MARK" in report.context and "START-MARK" in report.context
    assert "SCOPED-MARK" not in report.context
    assert report.errors == []
