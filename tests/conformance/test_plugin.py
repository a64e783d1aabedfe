"""Plugins that Claude Code itself installs: those that `pack` makes, and the doctor's report."""

import os
import shutil
import subprocess

import kit
from conftest import run_oracle
from harness import Lab, skill


def manage_plugins(workspace, *words):
    isolated = ["unshare", "-n" if os.geteuid() == 0 else "-rn", shutil.which("claude"), "plugin"]
    home = str(workspace.lab.home)
    env = {"HOME": home, "PATH": os.environ["PATH"], "ANTHROPIC_API_KEY": "made-up"}
    result = subprocess.run(
        [*isolated, *words], cwd=workspace, env=env, capture_output=True, timeout=120
    )
    assert result.returncode == 0, result.stdout + result.stderr


def test_claude_code_installs_and_loads_a_packed_plugin(tmp_path):
    lab = Lab(tmp_path)
    files = {
        path: text for path, text in kit.FILES.items() if not path.startswith(".claude-plugin")
    }
    package = lab.package("kit", files)
    (package / "hooks/start").chmod(0o755)
    plugin = package.json("pack", "--format", "claude-plugin")["data"]["path"]

    workspace = lab.workspace("project")
    for words in (["validate", plugin], ["marketplace", "add", plugin], ["install", "kit@kit"]):
        manage_plugins(workspace, *words)

    report = run_oracle("claude", workspace, "--home", lab.home)
    expected = {f"kit:{name}" for name in [*kit.SKILLS, *kit.COMMANDS, "scoped"]}
    assert expected <= {*report.skills, *report.commands}
    assert report.agents == [f"kit:{name}" for name in kit.AGENTS]
    assert list(report.mcp_status.values()) == ["connected"]
    assert "RULE-MARK" in report.context and "START-MARK" in report.context
    assert "SCOPED-MARK" not in report.context
    assert report.errors == []


def test_the_doctor_reports_plugins_as_claude_code_has_them(tmp_path):
    lab = Lab(tmp_path)
    names = ["superpowers", "tribe", "off", "local", "elsewhere"]
    listing = [{"name": name, "source": f"./{name}"} for name in names]
    catalog = {"name": "shop", "owner": {"name": "test"}, "plugins": listing}
    market = lab.folder("market", {".claude-plugin/marketplace.json": catalog})
    for name in names:
        files = {
            ".claude-plugin/plugin.json": {"name": name, "version": "1.0.0"},
            "commands/ship.md": "Ship.\n",
            "commands/git/sync.md": "Sync.\n",
            "skills/lint/SKILL.md": skill("lint"),
        }
        lab.folder(f"market/{name}", files)

    workspace = lab.workspace("project")
    manage_plugins(workspace, "marketplace", "add", market)
    for name in ("superpowers", "tribe", "off"):
        manage_plugins(workspace, "install", f"{name}@shop")
    manage_plugins(workspace, "uninstall", "tribe@shop")
    manage_plugins(workspace, "disable", "off@shop")
    manage_plugins(workspace, "install", "local@shop", "--scope", "local")
    manage_plugins(lab.workspace("other"), "install", "elsewhere@shop", "--scope", "project")

    result = workspace.json("doctor", env={"PATH": str(lab.folder("no-programs"))})
    report = result["data"]
    assert report["plugins"] == [
        {"name": "local", "source": "marketplace", "active": True},
        {"name": "off", "source": "marketplace", "active": False},
        {"name": "superpowers", "source": "marketplace", "active": True},
    ]
    assert report["interaction_points"]["superpowers"]["coexistence"] == "safe"
    assert result["warnings"] == report["problems"] == []

    loaded = run_oracle("claude", workspace, "--home", lab.home)
    offered = {f"/{name}" for name in [*loaded.skills, *loaded.commands]}
    commands = report["plugin_details"][2]["commands"]
    assert commands == sorted(name for name in offered if name.startswith("/superpowers:"))
    assert not any(name.startswith(("/off:", "/tribe:", "/elsewhere:")) for name in offered)


def test_claude_code_loads_what_setup_writes(tmp_path):
    lab = Lab(tmp_path)
    workspace = lab.workspace("project", {"AGENTS.md": "AGENTS-MARK\n"})
    workspace.run("setup", "-y", env={"PATH": str(lab.folder("no-programs"))})
    report = run_oracle("claude", workspace)
    assert "AGENTS-MARK" in report.context and "You are the coordinator" in report.context
    assert report.skills == ["environment-detection"]
