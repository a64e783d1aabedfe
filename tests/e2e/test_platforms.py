"""Detection, names, the layers of platforms.jsonc, and the commands that show them."""

import json
import re
import sys

import jsonschema
import pytest
from harness import OUTFIT, REPOSITORY, skill

OVERRIDES = ".openpackage/platforms.jsonc"
RULE = "---\nglobs: src/**\n---\nBe brief.\n"
ACME = {"name": "Acme", "rootDir": ".acme", "flows": [{"from": "rules/*.md", "to": ".acme/*.md"}]}


def detected(ws, *args, **options):
    platforms = ws.json("status", *args, **options)["data"]["platforms"]
    return {platform["id"]: platform["signal"] for platform in platforms if platform["detected"]}


def shown(ws, name, *args, **options):
    return ws.json("platforms", "show", name, *args, **options)["data"]


def places(ws, name, *args, **options):
    return {route["kind"]: route["to"] for route in shown(ws, name, *args, **options)["routes"]}


@pytest.fixture
def kit(lab):
    return lab.package("kit", {"rules/brief.md": RULE, "skills/lint/SKILL.md": skill("lint")})


@pytest.mark.parametrize(
    ("path", "platform"),
    [
        (".claude/", "claude"),
        ("CLAUDE.md", "claude"),
        ("GEMINI.md", "gemini"),
        ("QWEN.md", "qwen"),
        (".cursor/", "cursor"),
        (".codex/", "codex"),
        (".opencode/", "opencode"),
        (".github/copilot-instructions.md", "copilot"),
        (".windsurf/", "windsurf"),
        (".devin/", "windsurf"),
        (".kilocode/", "kilo"),
        (".clinerules", "cline"),
        (".clinerules/", "cline"),
    ],
)
def test_one_signal_detects_one_platform(ws, path, platform):
    assert detected(ws.write({path: ""})) == {platform: path}


@pytest.mark.parametrize(
    "path",
    [".Cursor/", ".cursor_old/", ".cursor", "claude.md", "AGENTS.md", ".github/workflows/"]
    + [
        ".agents/skills/",
        ".mcp.json",
        "skills/",
        "data/skills/",
        "sub/.cursor/",
        ".github/Agents/",
    ],
)
def test_what_is_no_signal(ws, path):
    assert detected(ws.write({path: ""})) == {}


def test_each_scope_detects_only_in_its_own_folder(lab, ws):
    lab.home.write({".claude/": "", ".config/opencode/": "", "elsewhere/codex/": ""})
    ws.write({".cursor/": ""})
    assert detected(ws) == {"cursor": ".cursor/"}
    assert detected(ws, "-g", env={"CODEX_HOME": str(lab.home / "elsewhere/codex")}) == {
        "claude": "~/.claude/",
        "codex": "~/elsewhere/codex/",
        "opencode": "~/.config/opencode/",
    }


def test_a_detection_list_replaces_the_roots(ws):
    ws.write({".cursor/": "", OVERRIDES: {"cursor": {"detection": ["mark", "AGENTS.md"]}}})
    assert detected(ws.write({"AGENTS.md": ""})) == {}
    assert detected(ws.write({"mark": ""})) == {"cursor": "mark"}


@pytest.mark.parametrize("field", [{"rootDir": ".github"}, {"rootFile": "COPILOT.md"}])
def test_overriding_a_root_replaces_an_inherited_list(ws, field):
    ws.write({".vscode/mcp.json": "{}", OVERRIDES: {"copilot": field}})
    assert detected(ws) == {}
    assert detected(ws.write({".github/": ""})) == {"copilot": ".github/"}


def test_flows_run_for_the_detected_and_enabled_alone(ws, kit):
    ws.write({"CLAUDE.md": "Mine.\n", ".cursor/": "", ".qwen/": ""})
    ws.write({OVERRIDES: {"qwen": {"enabled": False}}})
    ws.run("install", kit)
    assert ws.has(".claude/rules/brief.md") and ws.has(".cursor/rules/brief.mdc")
    assert {name.split("/")[0] for name in ws.users_files()} <= {
        "CLAUDE.md",
        ".claude",
        ".cursor",
        ".qwen",
    }
    assert not any((ws / ".qwen").iterdir())
    assert ws.read("CLAUDE.md") == "Mine.\n"
    assert "disabled" in ws.refuses("install", kit, "--platforms", "qwen")


def test_agents_md_is_installed_whatever_the_tool(lab, ws):
    ws.write({".kode/": "", "AGENTS.md": "Mine.\n"})
    ws.run("install", lab.package("kit", {"AGENTS.md": "Theirs.\n"}))
    assert re.fullmatch(r"Mine\.\n.*Theirs\.\n.*", ws.read("AGENTS.md"), re.S)


NAMES = {
    "cursor": "cursorcli CURSOR",
    "claude": "claudecode Claude-Code claude-plugin",
    "windsurf": "windsurfcli devin",
    "gemini": "geminicli geminicode",
    "kilo": "kilocode",
    "codex": "codexcli",
    "copilot": "githubcopilot github-copilot",
    "kiro": "kiro-cli",
    "qwen": "qwencode",
    "iflow": "iflow-cli",
    "trae-cn": "traecn",
    "kimi": "kimi-cli kimi-code",
    "pi": "pimono pi-mono",
    "vibe": "mistralvibe mistral-vibe",
    "roo": "roo-code",
    "augment": "auggie",
}
OTHER_OPENPACKAGE_IDS = (
    "opencode factory amp goose crush antigravity continue qoder commandcode trae codebuddy adal "
    "cline neovate openhands replit junie kode mcpjam mux pochi zencoder openclaw warp"
)


@pytest.mark.parametrize("platform", [*NAMES, *OTHER_OPENPACKAGE_IDS.split()])
def test_names_resolve(ws, platform):
    for name in [platform, *NAMES.get(platform, "").split()]:
        assert shown(ws, name)["id"] == platform


def test_an_id_comes_before_an_alias(ws):
    ws.write({OVERRIDES: {"acme": ACME | {"aliases": ["Cursor", "ACM"]}}})
    assert shown(ws, "cursor")["id"] == "cursor"
    assert shown(ws, "acm")["id"] == "acme"


def test_an_unknown_name_gets_a_suggestion(ws, kit):
    assert "Did you mean 'cursor'?" in ws.refuses("platforms", "show", "Curser")
    assert "Did you mean 'claude'?" in ws.refuses("install", kit, "--platforms", "claud")


def test_layers_merge_field_by_field(lab, ws):
    lab.home.write({OVERRIDES: {"Claude-Code": {"name": "Mine", "enabled": False}}})
    ws.write({".openpackage/platforms.json": {"CLAUDECODE": {"enabled": True}}})
    claude = shown(ws, "claude")
    assert (claude["name"], claude["enabled"], claude["rootDir"]) == ("Mine", True, ".claude")
    assert not shown(ws, "claude", "-g")["enabled"]


@pytest.mark.parametrize("start", [b"", b"\xef\xbb\xbf"])
def test_the_file_may_have_comments_crlf_and_a_bom(ws, start):
    ws.write({OVERRIDES: start + b'// x\r\n{\r\n\t"cursor": {"name": "Caf\xc3\xa9",},\r\n}\r\n'})
    assert shown(ws, "cursor")["name"] == "Café"


def test_a_moved_platform(ws, kit):
    ws.write({".cursor/": "", OVERRIDES: {"cursor": {"rootDir": ".cursor-custom"}}})
    assert detected(ws) == {}
    assert detected(ws.write({".cursor-custom/": ""})) == {"cursor": ".cursor-custom/"}
    ws.run("install", kit)
    assert ws.has(".cursor-custom/rules/brief.mdc")
    assert not any((ws / ".cursor").iterdir())


def test_the_users_file_moves_a_platform_in_both_scopes(lab, ws):
    lab.home.write({OVERRIDES: {"cursor": {"rootDir": ".mine"}}})
    assert places(ws, "cursor")["skills"] == places(ws, "cursor", "-g")["skills"]
    assert places(ws, "cursor")["skills"] == ".mine/skills/**/*"


@pytest.mark.parametrize("key", ["flows", "export"])
def test_an_added_platform(lab, ws, key):
    acme = {"name": "Acme", "rootDir": ".acme", "rootFile": "ACME.md", key: ACME["flows"]}
    ws.write({"ACME.md": "Mine.\n", OVERRIDES: {"acme": acme}})
    assert detected(ws) == {"acme": "ACME.md"}
    ws.run("install", lab.package("kit", {"rules/brief.md": RULE, "AGENTS.md": "Theirs.\n"}))
    assert ws.read(".acme/brief.md") == RULE
    assert "Theirs." in ws.read("ACME.md")


@pytest.mark.parametrize(
    ("platform", "has", "folder"),
    [
        ("windsurf", [], ".devin"),
        ("windsurf", [".windsurf/"], ".windsurf"),
        ("windsurf", [".windsurf/", ".devin/rules/", ".devin/skills/"], ".devin"),
        ("kilo", [".kilocode/"], ".kilocode"),
        ("kilo", [".kilo/"], ".kilo"),
        ("antigravity", [".agent/"], ".agent"),
    ],
)
def test_a_moved_layout_uses_the_folder_that_is_there(ws, platform, has, folder):
    found = places(ws.write(dict.fromkeys(has, "")), platform)
    assert {found[kind].split("/")[0] for kind in ("rules", "skills")} == {folder}


def test_a_clinerules_file_stays_a_file(ws, kit):
    ws.write({".clinerules": "Mine.\n"}).run("install", kit)
    assert ws.read(".clinerules") == "Mine.\n"
    assert "Be brief." in ws.read(".cline/skills/brief/SKILL.md")


def test_the_choice_of_layout_outlasts_what_is_written_to_the_new_one(lab, ws):
    files = {"rules/brief.md": RULE, "mcp.json": {"mcpServers": {"db": {"command": "db"}}}}
    ws.write({".windsurf/": ""}).run("install", lab.package("kit", files))
    before = ws.snapshot()
    ws.run("install")
    assert ws.snapshot() == before
    assert ws.has(".windsurf/rules/brief.md") and ws.has(".devin/mcp_config.json")


@pytest.mark.parametrize(
    ("platform", "variable", "kind", "place"),
    [
        ("claude", "CLAUDE_CONFIG_DIR", "skills", "/moved/skills/**/*"),
        ("claude", "CLAUDE_CONFIG_DIR", "mcp", "/moved/.claude.json"),
        ("codex", "CODEX_HOME", "mcp", "/moved/config.toml"),
        ("codex", "CODEX_HOME", "skills", ".agents/skills/**/*"),
        ("gemini", "GEMINI_CLI_HOME", "instructions", "/moved/.gemini/GEMINI.md"),
        ("opencode", "XDG_CONFIG_HOME", "skills", "/moved/opencode/skills/**/*"),
    ],
)
def test_a_variable_moves_user_scope_alone(ws, platform, variable, kind, place):
    assert places(ws, platform, "-g", env={variable: "/moved/"})[kind] == place
    assert places(ws, platform, "-g", env={variable: ""}) == places(ws, platform, "-g")
    assert places(ws, platform, env={variable: "/moved"}) == places(ws, platform)


def test_status_opens_with_the_platforms(ws):
    ws.write({".cursor/": "", "QWEN.md": "", OVERRIDES: {"qwen": {"enabled": False}}})
    lines = ws.run("status").stdout.splitlines()
    assert lines[0] == "Detected platforms:"
    assert {"  ✓ Cursor (.cursor/)", "  ✗ Windsurf"} <= set(lines)
    assert any("Qwen Code" in line and "disabled" in line for line in lines)
    assert "  ✗ Pochi" not in lines
    assert "  ✗ Pochi" in ws.run("status", "--all").stdout.splitlines()
    platforms = {entry["id"]: entry for entry in ws.json("status")["data"]["platforms"]}
    assert len(platforms) == 87
    assert platforms["qwen"] == {
        "id": "qwen",
        "name": "Qwen Code",
        "detected": True,
        "enabled": False,
        "signal": "QWEN.md",
    }


def test_platforms_list(ws):
    lines = ws.write({OVERRIDES: {"acme": ACME}}).run("platforms", "list").stdout.splitlines()
    rows = [line.split(maxsplit=1) for line in lines[1:]]
    assert lines[0] == "Available platforms:"
    assert len(rows) == 88 and rows == sorted(rows)
    assert ["acme", "Acme"] in rows and ["claude", "Claude Code"] in rows


def test_platforms_show(ws):
    lines = ws.run("platforms", "show", "cursorcli").stdout.splitlines()
    assert lines[:5] == [
        "Platform: Cursor",
        "ID: cursor",
        "Root Directory: .cursor",
        "Aliases: cursorcli",
        "Enabled: true",
    ]
    assert re.fullmatch(r"Flows: \d+ configured", lines[5])
    assert ["rules", ".cursor/rules/**/*.mdc"] in [line.split() for line in lines[6:]]
    ws.run("platforms", "show", status=2)


def flow(**fields):
    return {"flows": [{"from": "a.json", "to": "b.json"} | fields]}


@pytest.mark.parametrize(
    ("key", "fields", "message"),
    [
        ("acme", {"rootDir": ".acme"}, "needs 'name'"),
        ("curser", {"enabled": False}, "did you mean 'cursor'"),
        ("acme", {"name": "Acme"}, "'rootDir' or 'detection'"),
        ("My_Tool", ACME, "lower-case"),
        ("cursor", [], "must be an object"),
        ("cursor", {"name": ""}, "must not be empty"),
        ("cursor", {"enabled": "no"}, "'enabled' must be true or false"),
        ("cursor", {"aliases": [1]}, "a list of strings"),
        ("cursor", {"rootDir": ""}, "names no file or folder"),
        ("cursor", {"detection": ["../x"]}, "outside the project"),
        ("cursor", {"flows": [], "export": []}, "keep one"),
        ("cursor", {"flows": [{"from": "a"}]}, "needs 'to'"),
        ("cursor", {"flows": [{"to": "a"}]}, "needs 'from'"),
        ("cursor", flow(to=""), "needs a path"),
        ("cursor", flow(to="../b"), "outside the project"),
        ("cursor", flow(to="{rootDri}/b"), "did you mean 'rootDir'"),
        ("cursor", flow(to={"$switch": {"field": "$$platform", "cases": []}}), "no default"),
        ("cursor", flow(merge="union"), "one of replace, shallow, deep, composite"),
        ("cursor", flow(dialect="rules"), "one of rule,"),
        ("cursor", flow(when={"$eq": [1]}), "two values"),
        ("cursor", flow(when={"or": ["claude"]}), "must be an object"),
        ("cursor", flow(when={"platfrom": "claude"}), "did you mean 'platform'"),
        ("cursor", flow(pick=["a"], omit=["b"]), "not both"),
        ("cursor", flow(path="$.a[?(@.b)]"), "'path' takes"),
        ("cursor", flow(map=[{"$sett": {}}]), "did you mean '$set'"),
        ("cursor", flow(map=[{"$set": {}, "$unset": "a"}]), "one operator"),
        ("cursor", flow(map=[{"$rename": {"a.*": "b"}}]), "one '*' on each side"),
        ("cursor", flow(pipe=["json-to-xml"]), "no pipe"),
        ("global", flow(to=".git/config"), "into .git"),
        ("acme", ACME | {"aliases": ["cursor"]}, "already the id of 'cursor'"),
        ("acme", ACME | {"aliases": ["DEVIN"]}, "already an alias of 'windsurf'"),
        ("claude-code", {}, "line 2 already sets"),
    ],
)
def test_validate_names_file_and_line(ws, key, fields, message):
    ws.write({OVERRIDES: f'{{\n"claude": {{}},\n"{key}": {json.dumps(fields)}\n}}'})
    output = ws.refuses("validate", "platforms")
    assert re.search(rf"^{OVERRIDES}:3: error: .*{re.escape(message)}", output, re.M), output


def test_validate_lists_every_finding_of_both_files(lab, ws):
    assert "87 platforms are valid" in ws.run("validate", "platforms").stdout
    lab.home.write({OVERRIDES: {"cursor": {"enabled": 0}, "kilo": {"name": 1}}})
    ws.write({OVERRIDES: {"cursor": {"rootdir": "x"}}})
    findings = ws.json("validate", "platforms", status=1)["data"]["findings"]
    assert [(f["file"], f["line"], f["severity"]) for f in findings] == [
        (f"~/{OVERRIDES}", 3, "error"),
        (f"~/{OVERRIDES}", 6, "error"),
        (OVERRIDES, 3, "warning"),
    ]


def test_a_misspelt_field_is_named_on_every_run(ws):
    ws.write({OVERRIDES: {"cursor": {"rootdir": "x"}}})
    assert "did you mean 'rootDir'" in ws.run("platforms", "list").output
    ws.run("validate", "platforms")
    ws.run("validate", "platforms", "--strict", status=1)


@pytest.mark.parametrize("text", ['{\n"cursor": {"enabled": 3}}', '{\n"cursor" {}}'])
def test_a_broken_file_stops_an_install(ws, kit, text):
    assert f"{OVERRIDES}:2:" in ws.write({".cursor/": "", OVERRIDES: text}).refuses("install", kit)


def test_the_built_in_data_passes_as_a_users_file(ws):
    ids = [platform["id"] for platform in ws.json("platforms", "list")["data"]["platforms"]]
    definitions = {name: shown(ws, name)["definition"] for name in ids}
    schema = json.loads((REPOSITORY / "data/schemas/platforms.schema.json").read_text())
    jsonschema.validate(definitions, schema)
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate({"cursor": flow(merge="union")}, schema)
    ws.write({OVERRIDES: definitions}).run("validate", "platforms", "--strict")


def test_the_manual_is_current(lab):
    result = lab.spawn([sys.executable, "tools/platforms-doc.py", OUTFIT], REPOSITORY)
    assert result.stdout == (REPOSITORY / "docs/platforms.md").read_text(encoding="utf-8"), (
        f"run: tools/platforms-doc.py build/outfit > docs/platforms.md\n{result.stderr}"
    )
