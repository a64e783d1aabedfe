"""Usage errors, help and the JSON envelope."""

import re

import pytest


@pytest.mark.parametrize(
    ("words", "said"),
    [
        (["instal"], "outfit install"),
        (["install", "--platfroms", "x"], "--platforms"),
        (["install", "--platforms"], "needs a value"),
        (["install", "--conflicts", "marker"], '"markers"'),
        (["install", "--skills", "a"], "needs a source"),
        (["status", "extra"], "too many"),
        (["uninstall"], "outfit list"),
    ],
)
def test_bad_usage_exits_with_2_and_helps(ws, words, said):
    assert said in ws.run(*words, status=2).stderr
    assert ws.json(*words, status=2)["error"]["code"] == "USAGE"


def test_every_command_has_help_with_examples(ws):
    overview = ws.run("--help").stdout.partition("Options of")[0]
    names = re.findall(r"^  ([a-z]+) ", overview, re.M)
    assert {"install", "uninstall", "list", "status"} <= set(names)
    for name in names:
        assert f"outfit {name}" in ws.run(name, "--help").stdout.partition("Examples:")[2]


def test_json_is_one_object_of_four_keys(ws):
    good = ws.json("status")
    bad = ws.json("install", "./nowhere", status=1)
    assert list(good) == list(bad) == ["success", "data", "warnings", "error"]
    assert good["success"] and good["error"] is None
    assert not bad["success"] and bad["error"]["code"] == "NOT_FOUND"


def test_status_opens_with_the_platforms(ws):
    ws.write({".cursor/": "", ".openpackage/platforms.jsonc": {"codex": {"enabled": False}}})
    lines = ws.run("status").stdout.splitlines()
    assert lines[:2] == ["Detected platforms:", "  ✓ Cursor (.cursor/)"]
    assert "  ✗ Windsurf" in lines and "  ✗ Pochi" not in lines
    assert any("Codex" in line and "disabled" in line for line in lines)
    assert "  ✗ Pochi" in ws.run("status", "--all").stdout
    cursor = {"id": "cursor", "name": "Cursor", "detected": True, "enabled": True}
    assert cursor | {"signal": ".cursor/"} in ws.json("status")["data"]["platforms"]
