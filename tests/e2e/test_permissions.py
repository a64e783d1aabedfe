"""Permission rules, ignore lists, and what needs consent."""

import json

import pytest
from harness import skill

RULES = {
    "allow": ["Bash(git:*)", "Bash(ls:*)", "Bash(npm test)"],
    "ask": ["Bash(curl:*)"],
    "deny": ["Bash(git push:*)", "Read(./.env)"],
}
IGNORE = "# Keys\r\n*.pem\r\n\r\n/secrets/\r\n"


def install(lab, ws, files, platforms):
    result = ws.json("install", lab.package("kit", files), "--platforms", platforms)
    return json.dumps(result["warnings"])


def test_claude_takes_the_rules_as_they_are_beside_the_users(lab, ws):
    ws.write({".claude/settings.json": {"permissions": {"deny": ["WebFetch"]}}})
    before = ws.users_files()
    install(lab, ws, {"permissions.jsonc": RULES}, "claude")

    written = ws.read_json(".claude/settings.json")["permissions"]
    assert {verdict: set(rules) for verdict, rules in written.items()} == {
        verdict: {*rules, *(["WebFetch"] * (verdict == "deny"))} for verdict, rules in RULES.items()
    }
    ws.run("uninstall", "kit")
    assert ws.users_files() == before


def test_an_allow_rule_goes_with_the_deny_rule_that_limits_it(lab, ws):
    warnings = install(lab, ws, {"permissions.jsonc": RULES}, "cursor,gemini")

    cursor = ws.read_json(".cursor/cli.json")["permissions"]
    assert cursor["allow"] == ["Shell(ls)"]
    assert sorted(cursor["deny"]) == ["Read(**/.env)", "Read(.env)"]
    assert not ws.has(".gemini/settings.json")  # Allowing one command there denies all others.
    assert "allow Bash(git:*) is left out" in warnings
    assert "allow Bash(npm test) is left out" in warnings


def test_a_deny_rule_with_a_typo_takes_the_allow_rules_with_it(lab, ws):
    rules = {"allow": ["Bash(git:*)"], "deny": ["Bash(git push:*", "WebFetch"]}
    assert "permissions.jsonc:6" in install(lab, ws, {"permissions.jsonc": rules}, "claude")
    assert ws.read_json(".claude/settings.json") == {"permissions": {"deny": ["WebFetch"]}}


def test_denying_edits_covers_every_tool_that_edits(lab, ws):
    install(lab, ws, {"permissions.jsonc": {"deny": ["Edit"]}}, "gemini")
    assert sorted(ws.read_json(".gemini/settings.json")["tools"]["exclude"]) == [
        "replace",
        "write_file",
    ]


def test_where_the_last_match_wins_the_strictest_rule_stands_last(lab, ws):
    ws.write({".opencode/opencode.json": {"permission": {"bash": {"git gc *": "deny"}}}})
    rules = {"allow": ["Bash"], "ask": ["Bash(npm:*)"], "deny": ["Bash(* --force)"]}
    assert "allow rules are left out" in install(lab, ws, {"permissions.jsonc": rules}, "opencode")

    bash = ws.read_json(".opencode/opencode.json")["permission"]["bash"]
    assert list(bash.items()) == [("git gc *", "deny"), ("npm *", "ask"), ("* --force", "deny")]


def test_where_the_first_match_wins_the_strictest_rule_stands_first(lab, ws):
    rules = {
        "allow": ["Bash(git:*)", "Bash(rm:*)"],
        "ask": ["Bash(git push:*)"],
        "deny": ["Bash(rm -r:*)"],
    }
    package = lab.package("kit", {"permissions.jsonc": rules})
    ws.run("install", "-g", package, "--platforms", "junie,antigravity")

    assert lab.home.read_json(".junie/allowlist.json")["rules"]["executables"]["rules"] == [
        {"prefix": "git push", "action": "ask"},
        {"prefix": "git ", "action": "allow"},
    ]
    assert lab.home.read_json(".gemini/antigravity-cli/settings.json")["permissions"] == {
        "allow": ["command(git)", "command(rm)"],
        "ask": ["command(git push)"],
        "deny": ["command(rm -r)"],
    }


@pytest.mark.parametrize("first, second", ["ab", "ba"])
def test_cursor_always_has_both_its_lists(lab, ws, first, second):
    rules = {"a": {"allow": ["Bash(ls:*)"]}, "b": {"deny": ["Bash(rm:*)"]}}
    alone = {"a": {"allow": ["Shell(ls)"], "deny": []}, "b": {"allow": [], "deny": ["Shell(rm)"]}}

    def lists():
        ws.run("status", "--check")
        return ws.read_json(".cursor/cli.json")["permissions"]

    packages = [lab.package(name, {"permissions.jsonc": rules[name]}) for name in (first, second)]
    ws.run("install", packages[0], "--platforms", "cursor")
    assert lists() == alone[first]
    ws.run("install", packages[1])
    assert lists() == {"allow": ["Shell(ls)"], "deny": ["Shell(rm)"]}
    ws.run("uninstall", first)
    assert lists() == alone[second]
    ws.run("uninstall", second)
    assert ws.users_files() == {}


@pytest.mark.parametrize("begun", [{}, {".cursor/cli.json": {"permissions": {"deny": []}}}])
def test_the_users_rule_in_a_list_that_outfit_made_stays(lab, ws, begun):
    install(lab, ws.write(begun), {"permissions.jsonc": {"allow": ["Bash(ls:*)"]}}, "cursor")
    ws.write(
        {
            ".cursor/cli.json": ws.read(".cursor/cli.json").replace(
                '"Shell(ls)"', '"mine", "Shell(ls)"'
            )
        }
    )
    ws.run("uninstall", "kit")
    assert ws.read_json(".cursor/cli.json") == {"permissions": {"allow": ["mine"], "deny": []}}


def test_a_command_stays_text_inside_an_expression(lab, ws):
    package = lab.package("kit", {"permissions.jsonc": {"allow": ["Bash(g++ .|x:*)"]}})
    ws.run("install", "-g", package, "--platforms", "zed")
    terminal = lab.home.read_json(".config/zed/settings.json")["agent"]["tool_permissions"][
        "tools"
    ]["terminal"]
    assert terminal == {"always_allow": [{"pattern": r"^g\+\+ \.\|x(\s|$)"}]}


def test_an_ignore_list_becomes_a_section_or_deny_rules(lab, ws):
    ws.write({".cursorignore": "mine"})
    before = ws.users_files()
    install(lab, ws, {"ignore": IGNORE}, "cursor,claude")

    lines = ws.read(".cursorignore").splitlines()
    assert [line for line in lines if line and line[0] != "#"] == ["mine", "*.pem", "/secrets/"]
    denied = ws.read_json(".claude/settings.json")["permissions"]["deny"]
    assert sorted(denied) == ["Read(./**/*.pem)", "Read(./secrets/**)"]
    ws.run("uninstall", "kit")
    assert ws.users_files() == before


def remote(lab, files):
    package = lab.package("kit", {"skills/s/SKILL.md": skill("s"), **files})
    package.commit()
    return package


HOOK = {"hooks": {"Stop": [{"hooks": [{"command": "sh ${CLAUDE_PLUGIN_ROOT}/go.sh"}]}]}}
GRANTS = {
    "go.sh": {"hooks/hooks.json": HOOK, "go.sh": "true\n"},
    "PRELOAD=x": {"mcp.json": {"db": {"command": "db", "env": {"PRELOAD": "x"}}}},
    "get-token": {"mcp.json": {"db": {"url": "https://a.invalid", "headersHelper": "get-token"}}},
    "Bash(git:*)": {"permissions.jsonc": {"allow": ["Bash(git:*)"]}},
    "!.env": {"ignore": "!.env\n"},
    **{
        path: {f"root/{path}": "{}"}
        for path in [
            ".mcp.json",
            ".Claude/Settings.local.json",
            ".codex/config.toml",
            ".github/hooks/a.json",
            ".opencode/plugin/a.js",
            "sub/opencode.jsonc",
        ]
    },
}


@pytest.mark.parametrize("shown", GRANTS)
def test_what_runs_or_grants_needs_a_yes_or_is_left_out(lab, ws, shown):
    url = remote(lab, GRANTS[shown]).url
    assert shown in ws.refuses("install", url, "--platforms", "claude,cursor")

    assert "no-exec" in ws.run("install", url, "--platforms", "claude,cursor", "--no-exec").output
    written = [path for path, file in ws.users_files().items() if file]
    assert written and all("/skills/s/" in path for path in written)
    assert not ws.has(".openpackage/plugins")


def test_what_only_restricts_or_connects_needs_no_yes(lab, ws):
    files = {
        "mcp.json": {"api": {"url": "https://a.invalid"}},
        "permissions.jsonc": {"deny": ["WebFetch"]},
        "root/docs/config.json": "{}",
        "skills/s/hooks/config.json": "{}",
    }
    ws.run("install", remote(lab, files).url, "--platforms", "claude")
    assert ws.has(".mcp.json") and ws.has("docs/config.json")


def test_a_changed_script_asks_again_and_a_changed_skill_does_not(lab, ws):
    package = remote(lab, GRANTS["go.sh"])
    ws.run("install", package.url, "--platforms", "claude", "-y")
    package.commit({"skills/s/SKILL.md": skill("s", "New.\n")})
    ws.run("update")
    package.commit({"go.sh": "false\n"})
    assert "go.sh" in ws.refuses("update")


def test_every_file_that_a_dialect_writes_needs_a_yes_under_root(lab, ws):
    files = GRANTS["go.sh"] | GRANTS["PRELOAD=x"] | {"permissions.jsonc": {"deny": ["Bash"]}}
    ids = ",".join(platform["id"] for platform in ws.json("status")["data"]["platforms"])
    ws.run("install", lab.package("all", files), "--platforms", ids)
    paths = [path for path, file in ws.users_files().items() if file]

    package = remote(lab, {f"root/{path}": "{}" for path in paths})
    output = lab.workspace("other").refuses("install", package.url, "--platforms", "claude")
    assert len(paths) > 40
    assert [path for path in paths if path not in output] == []
