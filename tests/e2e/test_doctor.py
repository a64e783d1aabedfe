"""The doctor's report on CLIs and plugins, in DevSquad's shape and without its defects."""

import json
import os
import re
import shutil
import subprocess
from datetime import datetime, timezone

import pytest
from harness import skill
from machine import SLEEP

KEYS = "timestamp clis dependencies summary plugins interaction_points assessment"
ABSENT = {"available": False, "path": "", "version": ""}


def is_running(pid):
    state = subprocess.run(["ps", "-o", "stat=", "-p", pid], capture_output=True, text=True).stdout
    return state.strip() != "" and not state.strip().startswith("Z")


def test_the_report_has_devsquads_keys(machine):
    machine.cli("gemini", "printf '  1.2.3 \\r\\nsecond line\\n'")
    machine.clis("claude", "jq")
    report = machine.doctor(env={"TZ": "Asia/Tokyo"})

    assert list(report) == [*KEYS.split(), "tools", "plugin_details", "problems"]
    stamp = datetime.strptime(report["timestamp"], "%Y-%m-%dT%H:%M:%S%z")
    assert report["timestamp"].endswith("Z")
    assert abs(datetime.now(timezone.utc) - stamp).total_seconds() < 3600
    assert list(report["clis"]) == ["gemini", "codex", "claude"]
    gemini = {"available": True, "path": str(machine.bin / "gemini"), "version": "1.2.3"}
    assert report["clis"]["gemini"] == gemini
    assert report["clis"]["codex"] == ABSENT
    assert report["dependencies"] == {"jq": {"available": True}}
    assert report["summary"] == {
        "available_agents": ["gemini", "claude"],
        "missing_agents": ["codex"],
        "can_delegate": True,
        "degraded": True,
    }
    assert (report["plugins"], report["interaction_points"]) == ([], {})
    assert list(report["assessment"]) == ["mode", "advice", "conflicts"]
    [advice] = report["assessment"]["advice"]
    assert list(advice) == ["missing", "effect", "install"]
    assert advice["install"] == "npm install -g @openai/codex"


@pytest.mark.parametrize(
    ("found", "mode", "missing"),
    [
        ("gemini codex claude", "full", ["jq"]),
        ("gemini codex jq", "degraded", ["claude"]),
        ("codex claude jq", "degraded", ["gemini"]),
        ("claude jq", "solo", ["gemini", "codex", "both"]),
        ("", "solo", ["gemini", "codex", "claude", "both", "jq"]),
    ],
)
def test_modes(machine, found, mode, missing):
    machine.clis(*found.split())
    report = machine.doctor()
    assert report["assessment"]["mode"] == mode
    assert [advice["missing"] for advice in report["assessment"]["advice"]] == missing
    assert report["summary"]["can_delegate"] == (mode != "solo")
    assert report["summary"]["degraded"] == (mode != "full")


def test_the_readable_report(machine, ws):
    machine.clis("claude", "opencode")
    machine.plugin("kit@shop", {"commands/ship.md": "Ship it.\n"})
    text = ws.run("doctor").stdout
    assert re.search(r"✓ opencode +1\.2\.3", text) and re.search(r"✗ codex +not on PATH", text)
    assert "/kit:ship" in text and "Delegation: solo" in text
    assert "npm install -g @google/gemini-cli" in text
    assert "outfit setup --platforms opencode" in text


def test_the_first_executable_on_path_counts_with_its_link_unresolved(lab, machine):
    early = lab.folder("early", {"gemini": "not executable", "codex/": ""})
    real = lab.folder("real", {"tool": "#!/bin/sh\necho 9\n"})
    (early / "claude").symlink_to(real / "tool")
    machine.clis("gemini", "codex", "claude")
    clis = machine.doctor(env={"PATH": f"{early}:{machine.bin}"})["clis"]
    assert clis["claude"] == {"available": True, "path": str(early / "claude"), "version": "9"}
    assert {clis[name]["path"] for name in ("gemini", "codex")} == {
        str(machine.bin / name) for name in ("gemini", "codex")
    }


@pytest.mark.parametrize(
    ("script", "version"),
    [
        (r"""printf '1 "beta"\rx\\y\t\033[1m\n'""", '1 "beta"\rx\\y\t\033[1m'),
        (r"printf 'caf\351\n'", "caf\ufffd"),
        ("echo 'unknown option'; exit 2", ""),
        ("echo 1.0 >&2", ""),
        ("read line; echo eof$line", "eof"),
        ("while :; do echo 0123456789012345678901234567890123456789; done", ""),
    ],
)
def test_odd_versions(machine, script, version):
    machine.cli("codex", script)
    for _ in ("asked", "cached"):
        codex = machine.doctor(input="typed\n")["clis"]["codex"]
        assert (codex["available"], codex["version"]) == (True, version)


def test_hung_clis_are_asked_side_by_side_and_leave_nothing_behind(lab, machine, ws):
    marks = lab.folder("marks")
    # Each notes that it saw all the others start, which none could if they were asked in turn.
    meet = f"""cd {marks}; [ -e wake ] && echo 2.0 && exit
echo $$ > ${{0##*/}}
until [ -e gemini ] && [ -e codex ] && [ -e claude ]; do {SLEEP} 0.05; done; : > ${{0##*/}}.met
"""
    machine.cli("gemini", meet + f"exec {SLEEP} 600")
    machine.cli("codex", meet + f"trap '' TERM; {SLEEP} 600 & echo $! > deaf; wait")
    machine.cli("claude", meet + f"echo partial; {SLEEP} 600 & echo $! > child; wait")
    machine.cli("qwen", f"{SLEEP} 600 & echo $! > {marks}/on-pipe; echo 3.0")

    result = ws.json("doctor")
    report = result["data"]
    assert [(cli["available"], cli["version"]) for cli in report["clis"].values()] == [
        (True, "")
    ] * 3
    assert report["tools"]["qwen"]["version"] == "3.0"
    assert "within 5 s" in json.dumps(result["warnings"])
    assert all(marks.has(f"{name}.met") for name in report["clis"])
    for name in ("gemini", "codex", "claude", "deaf", "child", "on-pipe"):
        assert not is_running(marks.read(name).strip()), name

    marks.write({"wake": ""})
    assert [cli["version"] for cli in machine.doctor()["clis"].values()] == ["2.0"] * 3


def test_a_version_is_cached_until_the_binary_changes(lab, machine):
    log = lab.root / "calls"
    real = lab.folder("real", {"tool": f"#!/bin/sh\necho >> {log}; echo 1.0\n"})
    (machine.bin / "gemini").symlink_to(real / "tool")
    machine.doctor("--dry-run")
    assert not lab.home.has(".cache")
    machine.doctor()
    machine.doctor()  # The first may have come too soon after the write to trust its time.
    log.unlink()
    assert machine.doctor()["clis"]["gemini"]["version"] == "1.0"
    assert not log.exists()
    machine.doctor("--refresh")
    assert log.exists()

    before = (real / "tool").stat()
    real.write({"tool": real.read("tool").replace("echo 1.0", "echo 2.0")})
    os.utime(real / "tool", ns=(before.st_atime_ns, before.st_mtime_ns))
    assert machine.doctor()["clis"]["gemini"]["version"] == "2.0"


def test_a_failure_is_not_cached(lab, machine):
    machine.cli("gemini", f"[ -e {lab.root}/fixed ] && echo 1.0")
    machine.doctor()
    assert machine.doctor()["clis"]["gemini"]["version"] == ""
    (lab.root / "fixed").touch()
    assert machine.doctor()["clis"]["gemini"]["version"] == "1.0"


def test_nothing_of_the_workspace_is_run(lab, machine, ws):
    trap = f"#!/bin/sh\n: > {lab.root}/ran\n"
    hook = {"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "./bin/helper"}]}]}}
    ws.write({"bin/gemini": trap, "bin/helper": trap, "bin/real": trap, "qwen": trap})
    ws.write({".claude/settings.json": hook})
    ws.write({".mcp.json": {"mcpServers": {"s": {"command": "server"}}}})
    ws.write({".openpackage/platforms.jsonc": {"amp": {"program": "server"}}})
    machine.bin.write({"server": trap})
    (machine.bin / "codex").symlink_to(ws / "bin/real")
    machine.cli("claude", "helper; pwd")

    result = ws.json("doctor", env={"PATH": f".:bin:{ws}/bin:{machine.bin}"})
    clis = result["data"]["clis"]
    assert not (lab.root / "ran").exists()
    assert [cli["version"] for cli in clis.values()] == ["", "", "/"]
    assert "was not run" in json.dumps(result["warnings"])


def test_the_user_can_name_a_program(lab, machine):
    mine = {"mine": {"name": "Mine", "rootDir": ".mine", "rootFile": "M.md", "program": "my"}}
    lab.home.write({".openpackage/platforms.jsonc": mine})
    machine.cli("my", "echo 7")
    assert machine.doctor()["tools"]["mine"]["version"] == "7"


def test_it_writes_only_its_output(lab, machine, ws):
    machine.clis("claude")
    ws.run("install", lab.package("kit", {"skills/s/SKILL.md": skill("s")}), "--platforms=claude")
    (ws / ".claude/skills/s/SKILL.md").touch()
    before = ws.snapshot(skip=())
    machine.doctor()
    machine.doctor("--output", "report.json", "--dry-run")
    assert ws.snapshot(skip=()) == before

    report = machine.doctor("--output", ".devsquad/environment.json")
    assert ws.read_json(".devsquad/environment.json") == report
    assert set(ws.snapshot(skip=())) - set(before) == {".devsquad", ".devsquad/environment.json"}


def test_the_output_does_not_follow_a_link_out_of_the_project(lab, machine, ws):
    outside = lab.folder("outside")
    (ws / ".devsquad").symlink_to(outside)
    assert "leaves the project" in ws.refuses("doctor", "--output", ".devsquad/a/report.json")
    assert "regular file" in ws.refuses("doctor", "--output", ".devsquad")
    assert outside.snapshot() == {}


@pytest.mark.parametrize("name", ["openpackage.yml", "platforms.jsonc", "outfit.receipt"])
def test_a_broken_workspace_still_gets_a_report(machine, ws, name):
    ws.write({f".openpackage/{name}": "{[\n", ".claude/settings.json": "{"})
    result = ws.run("doctor")
    assert result.stderr.count(f"{name}:") == 1
    assert ".claude/settings.json:1" in result.stdout


def test_plugins_come_from_three_sources_in_order(lab, machine):
    lab.home.write({".claude/get-shit-done/": "", ".claude/plugins/cache/cline/": ""})
    lab.home.write({".claude/plugins/cache/shop/tribe/2.0/": "", ".claude/plugins/cache/x/y/": ""})
    machine.plugin("zeta@shop")
    machine.plugin("superpowers@official")
    machine.plugin("superpowers@shop", enabled=False)
    report = machine.doctor()
    assert report["plugins"] == [
        {"name": "gsd", "source": "custom", "active": True},
        {"name": "superpowers", "source": "marketplace", "active": True},
        {"name": "zeta", "source": "marketplace", "active": True},
        {"name": "tribe", "source": "unknown", "active": True},
        {"name": "cline", "source": "unknown", "active": True},
    ]
    unknown = {"commands": "unknown", "coexistence": "unknown"}
    assert report["interaction_points"] == {
        "gsd": {"commands": "/gsd:*", "state_dir": ".planning/", "coexistence": "safe"},
        "superpowers": {
            "commands": "/brainstorm, /execute-plan, /write-plan",
            "coexistence": "safe",
        },
        "zeta": unknown,
        "tribe": {"commands": "/tribe:*", "state_dir": ".tribe/", "coexistence": "safe"},
        "cline": unknown,
    }


def test_a_plugin_in_its_folder_and_the_registry_is_listed_once(lab, machine):
    lab.home.write({".claude/get-shit-done/": ""})
    machine.plugin("gsd@shop", enabled=False)
    assert machine.doctor()["plugins"] == [{"name": "gsd", "source": "marketplace", "active": True}]


def test_the_nearest_settings_say_whether_a_plugin_is_active(machine, ws):
    for name, enabled in {"a": True, "b": True, "c": False, "d": None, "e": False}.items():
        machine.plugin(f"{name}@m", enabled=enabled)
    ws.write({".claude/settings.json": {"enabledPlugins": {"b@m": False, "c@m": False}}})
    ws.write({".claude/settings.local.json": {"enabledPlugins": {"c@m": True}}})
    assert [p["name"] for p in machine.doctor()["plugins"] if p["active"]] == ["a", "c"]
    assert [p["name"] for p in machine.doctor("-g")["plugins"] if p["active"]] == ["a", "b"]


def test_other_projects_plugins_and_orphans_are_left_out(lab, machine, ws):
    machine.plugin("superpowers@m", project=lab.folder("other"))
    machine.plugin("here@m", project=lab.root / "other")
    machine.plugin("here@m", project=ws)
    machine.plugin("mine@cline")
    lab.home.write({".claude/plugins/cache/tribe/tribe/1.0/.orphaned_at": "1"})
    assert [plugin["name"] for plugin in machine.doctor()["plugins"]] == ["here", "mine"]


def test_the_config_folder_can_move(lab, machine):
    registry = {"version": 1, "plugins": {"old@m": {"version": "1"}}}
    moved = lab.folder("moved", {"plugins/installed_plugins.json": registry})
    machine.plugin("hidden@m")
    plugins = machine.doctor(env={"CLAUDE_CONFIG_DIR": str(moved)})["plugins"]
    assert plugins == [{"name": "old", "source": "marketplace", "active": False}]


@pytest.mark.parametrize("text", ['{"plugins": {', "[]", '{"plugins": 3}', b"\xff\xfe{\0"])
def test_a_corrupt_registry_is_a_warning(lab, machine, ws, text):
    lab.home.write({".claude/plugins/installed_plugins.json": text, ".claude/get-shit-done/": ""})
    result = ws.json("doctor")
    assert [plugin["name"] for plugin in result["data"]["plugins"]] == ["gsd"]
    assert "installed_plugins.json" in json.dumps(result["warnings"])
    assert "installed_plugins.json" in ws.run("doctor").stderr


def test_a_plugins_real_commands(machine):
    files = {
        "commands/git/ship.md": "Ship.\n",
        "skills/lint/SKILL.md": skill("lint"),
        "skills/quiet/SKILL.md": "---\ndescription: d\nuser-invocable: false\n---\nHush.\n",
        "agents/helper.md": skill("helper"),
    }
    machine.plugin("kit@m", files)
    [details] = machine.doctor()["plugin_details"]
    assert details["commands"] == ["/kit:git:ship", "/kit:lint"]
    assert (details["skills"], details["agents"]) == (["lint", "quiet"], ["helper"])


def test_a_plugin_whose_files_are_gone(machine):
    shutil.rmtree(machine.plugin("kit@m"))
    [problem] = machine.problems()
    assert problem.startswith("plugin kit@m") and "does not exist" in problem


def test_reserved_prefixes_and_state_folders(machine):
    handler = {"type": "command", "command": 'sh "${CLAUDE_PLUGIN_ROOT}/save.sh"'}
    saves = {"hooks/hooks.json": {"hooks": {"Stop": [{"hooks": [handler]}]}}}
    machine.plugin("outfit@m")
    machine.plugin("devsquad@m", saves | {"save.sh": "echo > .devsquad/state.json\n"})
    machine.plugin("nosy@m", saves | {"save.sh": "echo > .openpackage/notes\n"})
    machine.plugin("off@m", saves | {"save.sh": "echo > .openpackage/notes\n"}, enabled=False)
    conflicts = machine.doctor()["assessment"]["conflicts"]
    assert [(c["plugin"], c["kind"]) for c in conflicts] == [
        ("nosy", "state_dir"),
        ("outfit", "commands"),
    ]
    assert ".openpackage/" in conflicts[0]["detail"]
    assert "/plugin disable outfit@m" in conflicts[1]["detail"]
