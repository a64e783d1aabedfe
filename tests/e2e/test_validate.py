"""validate PATH, and the schemas."""

import json
import re

import jsonschema
import pytest
import tomllib
import yaml
from harness import REPOSITORY, STARTER, hooks, skill

SKILL = "skills/a/SKILL.md"


def server(**fields):
    return {"mcpServers": {"db": fields}}


ERRORS = [
    ("openpackage.yml", "name: kit\nversion: one\n", 2, "three numbers"),
    ("openpackage.yml", "version: 1.0.0\n", 1, "`name`"),
    ("openpackage.yml", "name: kit\nplatforms: [cursr]\n", 2, "cursor"),
    ("openpackage.yml", "name: kit\ndependecies: []\n", 2, "dependencies"),
    ("openpackage.yml", "name: kit\ndependencies:\n- name: a\n  base: ./gone\n", 3, "./gone"),
    (SKILL, "---\ndescription: d\n---\nx\n", 1, "`name`"),
    (SKILL, "---\nname: a\n---\nx\n", 1, "`description`"),
    (SKILL, skill("b"), 2, "folder"),
    (SKILL, skill("A_b"), 2, "a-b"),
    (SKILL, skill("a", description="Use: always"), 3, "quote"),
    (SKILL, skill("a", description="d" * 1025), 3, "1024"),
    (SKILL, "---\nname: a\ndescription: d\nargument-hint: [a] [b]\n---\nx\n", 4, "quote"),
    (SKILL, "\ufeff" + skill("a"), 1, "byte order mark"),
    (SKILL, skill("a", "x\nSee [it](refs/gone.md#top).\n"), 6, "refs/gone.md"),
    ("skills/a/skill.md", skill("a"), 1, "capitals"),
    (f"skills/{'a' * 65}/SKILL.md", skill("a" * 65), 2, "64"),
    ("agents/a.md", "---\ndescription: d\n---\nx\n", 1, "`name`"),
    ("agents/a.md", "---\nname: a:b\ndescription: d\n---\nx\n", 2, "a-b"),
    ("commands/a.toml", 'prompt = "x\n', 1, ""),
    ("rules/a.md", "---\nglobs: **/*.c\n---\nx\n", 2, "quote"),
    ("rules/a.md", "x\n[y](../skills/gone/SKILL.md)\n", 2, "leads nowhere"),
    ("mcp.json", '{\n"mcpServers": {\n', 2, ""),
    ("mcp.json", server(args=["x"]), 3, "neither a command nor a url"),
    ("mcp.json", server(url="example.invalid/mcp"), 4, "https://"),
    ("mcp.json", server(command="node", args=["${CLAUDE_PLUGIN_ROOT}/gone.js"]), 6, "gone.js"),
    ("mcp.json", server(command="db", env={"API_KEY": "hunter2hunter2"}), 6, "variable"),
    ("hooks/hooks.json", hooks('sh "${CLAUDE_PLUGIN_ROOT}/gone.sh" -v'), 8, "gone.sh,"),
    ("hooks/hooks.json", hooks("true", "PreToolUse", matcher="(Bash"), 5, "regular expression"),
]


@pytest.mark.parametrize(("path", "content", "line", "words"), ERRORS, ids=range(len(ERRORS)))
def test_each_error_has_its_file_and_line(lab, path, content, line, words):
    kit = lab.package("kit", {path: content})
    findings = kit.json("validate", ".", status=1)["data"]["findings"]
    assert [(f["file"], f["line"], f["severity"]) for f in findings] == [(path, line, "error")]
    assert words in findings[0]["message"]


def test_warnings_fail_only_when_strict(lab):
    files = {"hooks/hooks.json": hooks("true", "Stpo"), "skills/b/notes.txt": "x"}
    kit = lab.package("kit", files, manifest="licence: MIT\n")
    assert kit.run("validate").output.count("warning") == 3
    kit.run("validate", "--strict", status=1)


def test_no_false_alarm(lab, ws):
    assert "No error in 8 items" in ws.run("validate", STARTER, "--strict").output
    body = (
        "[a](ref%20one.md) [b](https://example.invalid/x.md) [c](#top) `[d](gone.md)` [e](url)\n"
        "````\n```\n[f](gone.md)\n```\n````\n"
    )
    files = {
        SKILL: skill("a", body).replace("\n", "\r\n"),
        "skills/a/ref one.md": "[back](SKILL.md)\n",
        "rules/c.mdc": "---\nglobs: **/*.c\nalwaysApply: false\n---\nx\n",
        "agents/b.agent.md": "---\nname: C# Expert\n---\nx\n",
        "hooks/hooks.json": hooks('"${CLAUDE_PLUGIN_ROOT}"/hooks/x.sh; true', matcher="*"),
        "hooks/x.sh": "#!/bin/sh\n",
    }
    lab.package("kit", files).run("validate", "--strict")


def test_the_own_content_and_a_single_file(ws):
    ws.write(
        {
            ".openpackage/rules/a.md": "[here](src/a.c) [gone](src/b.c)\n",
            ".openpackage/hooks/hooks.json": hooks('"$CLAUDE_PROJECT_DIR"/bin/gone'),
            "src/a.c": "",
            ".claude/agents/x.md": "---\nname: x\n---\nx\n",
        }
    )
    output = ws.run("validate", status=1).output
    assert ".openpackage/rules/a.md:1: error: the link to src/b.c" in output
    assert ".openpackage/hooks/hooks.json:8: error" in output and "found 2 problems" in output
    assert ".claude/agents/x.md:1" in ws.refuses("validate", ".claude/agents/x.md")
    ws.refuses("validate", "src")


@pytest.fixture
def schema(ws):
    printed = json.loads(ws.run("schema", "manifest").stdout)
    jsonschema.Draft7Validator.check_schema(printed)
    return printed


def test_schema_prints_the_files(ws, schema):
    both = json.loads(ws.run("schema").stdout)
    for name in ("manifest", "platforms"):
        assert both[name] == json.loads(
            (REPOSITORY / f"data/schemas/{name}.schema.json").read_text()
        )
    assert ws.json("schema", "manifest")["data"] == schema


def test_the_schema_takes_what_the_manual_shows(schema):
    pages = "".join(page.read_text() for page in REPOSITORY.glob("docs/*.md"))
    blocks = [
        yaml.safe_load(block) for block in re.findall(r"```yaml\n(?!---)(.*?)```", pages, re.S)
    ]
    keys = {"dependencies", "models", "policy", "gitignore"}
    manifests = [block for block in blocks if isinstance(block, dict) and keys & set(block)]
    assert len(manifests) >= 2
    for manifest in (*manifests, yaml.safe_load((STARTER / "openpackage.yml").read_text())):
        jsonschema.validate(manifest, schema)


def test_the_schema_takes_what_outfit_writes(lab, ws, schema):
    kit = lab.package("kit", {SKILL: skill("a"), "skills/b/SKILL.md": skill("b")})
    kit.commit(tag="v1.0.0")
    ws.run("install", kit.url + "#^1.0.0", "--platforms", "claude,codex", "-n", "--no-exec")
    ws.run("uninstall", "skills/b", "--platforms", "codex")
    lib = lab.package("lib", {"commands/c.md": "C\n"})
    ws.run("install", lib, "-c", "c", "--dev", "--naming", "dash")
    ws.run("set", "--ver", "1.0.0-rc.1", "--keywords", "a", "--private", "true", "--author", "A")
    jsonschema.validate(yaml.safe_load(ws.read(".openpackage/openpackage.yml")), schema)


@pytest.mark.parametrize(
    "mistake",
    [
        "dependecies: []",
        "version: 1.0",
        "gitignore: sometimes",
        "context-budget: -1",
        "policy: {hook: false}",
        "dependencies: {a: 1}",
        "dependencies: [{url: x}]",
        "dependencies: [{name: a, skill: [b]}]",
        "dependencies: [{name: a, url: x, version: ^1.0.0}]",
        "dependencies: [{name: a, naming: slash}]",
        "dependencies: [{name: a, exclude: [{platforms: [x]}]}]",
    ],
)
def test_the_schema_rejects(schema, mistake):
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate(yaml.safe_load(mistake), schema)


@pytest.mark.parametrize(
    ("kind", "path"),
    [
        ("rule", "rules/example.md"),
        ("commands", "commands/example.md"),
        ("agent", "agents/example.md"),
        ("skill", "skills/example/SKILL.md"),
    ],
)
def test_an_example_is_valid_and_fits_its_schema(lab, ws, kind, path):
    example = ws.run("schema", kind, "--example").stdout
    lab.package("kit", {path: example}).run("validate", "--strict")
    jsonschema.validate(yaml.safe_load(example.split("---")[1]), ws.json("schema", kind)["data"])
    assert "description" in ws.run("schema", kind).stdout


def test_a_tools_own_form(ws):
    example = tomllib.loads(ws.run("schema", "agent", "--platform", "codex", "--example").stdout)
    assert example["sandbox_mode"] == "read-only"
    keys = ws.json("schema", "rule", "--platform", "cursor")["data"]["properties"]
    assert set(keys) == {"description", "globs", "alwaysApply"}
    ws.refuses("schema", "rule", "--platform", "codex")
