"""Flows that users write: conditions, patterns, transforms, merging and confinement."""

import json

import pytest
import tomllib
import yaml
from harness import skill

OVERRIDES = ".openpackage/platforms.jsonc"
SERVERS = {
    "db.main": {"command": "db", "args": ["-v", "x", "-v"], "env": {}},
    "web": {"type": "http", "url": "https://example.invalid/mcp"},
}


def with_flows(ws, *flows, **others):
    acme = {"name": "Acme", "rootDir": ".ai", "flows": flows}
    return ws.write({".ai/": "", OVERRIDES: {"acme": acme, **others}})


def files_in(ws, folder=".ai"):
    names = (name for name, content in ws.users_files().items() if content is not None)
    return sorted(name.removeprefix(f"{folder}/") for name in names if name.startswith(folder))


def converted(lab, ws, data, **fields):
    with_flows(ws, {"from": "etc/in.json", "to": ".ai/out.json", **fields})
    ws.run("install", lab.package("kit", {"etc/in.json": json.dumps(data)}))
    return ws.read_json(".ai/out.json")


@pytest.mark.parametrize(
    ("name", "read"),
    [("config.json", json.loads), ("config.toml", tomllib.loads), ("config.yml", yaml.safe_load)],
)
def test_a_flow_converts_the_format(lab, ws, name, read):
    with_flows(ws, {"from": "config.yaml", "to": f".ai/{name}"})
    ws.run("install", lab.package("kit", {"config.yaml": "a: 1\nb:\n  - 'no'\n  - x\n"}))
    assert read(ws.read(f".ai/{name}")) == {"a": 1, "b": ["no", "x"]}


def test_toml_has_no_null(lab, ws):
    with_flows(ws, {"from": "c.yaml", "to": ".ai/c.toml"})
    ws.run("install", lab.package("kit", {"c.yaml": "a:\nb: {c: null, d: 1}\n"}))
    assert tomllib.loads(ws.read(".ai/c.toml")) == {"b": {"d": 1}}
    assert "needs an object" in ws.refuses("install", lab.package("list", {"c.yaml": "- 1\n"}))


def test_the_workspaces_own_content_takes_flows_too(ws):
    with_flows(ws, {"from": "config.yaml", "to": ".ai/config.json"})
    ws.write({".openpackage/AGENTS.md": "Text.\n"})
    for _ in range(2):
        ws.run("install")
    ws.write({".openpackage/config.yaml": "a: 1\n"}).run("install")
    assert ws.read_json(".ai/config.json") == {"a": 1}
    ws.write({".openpackage/config.yaml": "a: 22\n", ".openpackage/AGENTS.md": None}).run("install")
    assert ws.read_json(".ai/config.json") == {"a": 22}


@pytest.mark.parametrize(
    ("when", "holds"),
    [
        ({"platform": "Claude-Code"}, True),
        ({"platform": "cursor"}, False),
        ({"platform": "qwen"}, False),
        ({"or": [{"platform": "cursor"}, {"platform": "claude"}]}, True),
        ({"and": [{"platform": "cursor"}, {"platform": "claude"}]}, False),
        ({"not": {"platform": "cursor"}}, True),
        ({"exists": "CLAUDE.md"}, True),
        ({"exists": "claude.md"}, False),
        ({"$eq": ["$$platform", "acme"]}, True),
        ({"$ne": ["$$targetRoot", "~/"]}, True),
        ({"$eq": ["$$source", "claude-plugin"]}, False),
        ({"and": [{"exists": ".ai"}, {"$eq": ["$$name", "k*"]}]}, True),
        ({"$ne": ["$$sourceFile", "a.txt"]}, False),
    ],
)
def test_conditions(lab, ws, when, holds):
    flows = [{"from": "a.txt", "to": ".ai/a.txt", "when": when}, {"from": "b.txt", "to": ".ai/b"}]
    with_flows(ws, *flows, qwen={"enabled": False}).write({"CLAUDE.md": "", "QWEN.md": ""})
    output = ws.run("install", lab.package("kit", {"a.txt": "a", "b.txt": "b"})).output
    assert ws.has(".ai/a.txt") == holds and "a.txt" not in output


def test_a_false_condition_skips_an_item_without_a_loss_or_another_form(lab, ws):
    rules = {"from": "rules/**/*.md", "to": ".ai/r/**/*.md", "when": {"platform": "claude"}}
    with_flows(ws, rules, {"dialect": "skill", "to": ".ai/skills/**/*"}, {"from": "b", "to": "b"})
    ws.run("install", lab.package("kit", {"rules/a.md": "Be brief.\n", "b": "b"}), "--strict")
    assert ws.has("b") and not ws.has(".ai/r") and not ws.has(".ai/skills")


def test_a_changed_answer_is_followed_on_the_next_install(lab, ws):
    with_flows(ws, {"from": "a", "to": ".ai/a", "when": {"exists": "x"}}, {"from": "a", "to": "b"})
    ws.run("install", lab.package("kit", {"a": "a"}))
    ws.write({"x": ""}).run("install")
    assert ws.has(".ai/a")
    ws.write({"x": None}).run("install")
    assert not ws.has(".ai/a")


@pytest.mark.parametrize(
    ("source", "target", "expected"),
    [
        ("rules/**/*.md", ".ai/r/**/*.mdc", ["r/a.mdc", "r/sub/b.mdc"]),
        ("rules/*.md", "{rootDir}/*.rule.md", ["a.rule.md"]),
        ("rules/{name}.md", ".ai/{name}/RULE.md", ["a/RULE.md"]),
        ("**/rules/**/*.md", ".ai/**/*", ["a.md", "sub/b.md"]),
        ("rules/", ".ai/all/", ["all/a.md", "all/sub/b.md"]),
        ("docs/*.{txt,rst}", ".ai/{name}-{version}/*", ["kit-1.0.0/.c.txt", "kit-1.0.0/d.rst"]),
        (["docs/d.rst", {"pattern": "rules/a.md"}], ".ai/*", ["a.md", "d.rst"]),
        ("docs/d.rst", {".ai/x": {}, ".ai/y": {}, ".ai/z": {"when": {"exists": "z"}}}, ["x", "y"]),
    ],
)
def test_patterns(lab, ws, source, target, expected):
    files = dict.fromkeys(["rules/a.md", "rules/sub/b.md", "docs/.c.txt", "docs/d.rst"], "Text.\n")
    with_flows(ws, {"from": source, "to": target}).run("install", lab.package("kit", files))
    assert files_in(ws) == expected


def test_a_switch_chooses_by_scope(lab, ws):
    cases = [{"pattern": "~/", "value": {"pattern": ".config/ai/a"}}]
    to = {"$switch": {"field": "$$targetRoot", "cases": cases, "default": ".ai/a"}}
    with_flows(lab.home, {"from": "a", "to": to})
    kit = lab.package("kit", {"a": "a"})
    ws.run("install", kit, "--platforms", "acme")
    ws.run("install", kit, "-g")
    assert ws.has(".ai/a") and lab.home.has(".config/ai/a") and not lab.home.has(".ai/a")


def test_a_fallback_takes_what_is_left(lab, ws):
    rest = {"from": "docs/**/*", "to": ".ai/rest/**/*", "fallback": True}
    with_flows(ws, rest, {"from": "docs/*.txt", "to": ".ai/*.txt"})
    ws.run("install", lab.package("kit", {"docs/a.txt": "", "docs/b.rst": ""}))
    assert files_in(ws) == ["a.txt", "rest/b.rst"]


def test_a_global_flow_that_names_the_platform_runs_for_each(lab, ws):
    flows = [{"from": "a", "to": "{rootDir}/a"}, {"from": "a", "to": "once"}]
    ws.write({".kode/": "", ".mux/": "", OVERRIDES: {"global": {"flows": flows}}})
    ws.run("install", lab.package("kit", {"a": "a"}))
    assert files_in(ws, "") == [".kode/a", ".mux/a", "once"]


DATA = {"a": {"b": 1, "c": [{"d": 2}, {"d": 3}]}, "e": "x"}


@pytest.mark.parametrize(
    ("fields", "expected"),
    [
        ({"path": "$.a.c[-1]"}, {"d": 3}),
        ({"path": "$['a'].c[*].d"}, [2, 3]),
        ({"path": "$..d"}, [2, 3]),
        ({"path": "$.none"}, {}),
        ({"pick": ["a.b", "none"]}, {"a": {"b": 1}}),
        ({"omit": ["a.c", "none.x"]}, {"a": {"b": 1}, "e": "x"}),
        ({"path": "$.a", "omit": ["c"], "embed": "x.y"}, {"x.y": {"b": 1}}),
    ],
)
def test_selecting_and_embedding(lab, ws, fields, expected):
    assert converted(lab, ws, DATA, **fields) == expected


def switch(pattern, **more):
    return {"$switch": {"field": "m", "cases": [{"pattern": pattern, "value": 1}], **more}}


@pytest.mark.parametrize(
    ("operator", "before", "after"),
    [
        (
            {"$set": {"a.b": "$$filename", "c": ["$$dirname", "$$path", "$$ext", "\\$$ext"]}},
            {"a": 1},
            {"a": {"b": "in"}, "c": ["etc", "etc/in.json", ".json", "$$ext"]},
        ),
        ({"$rename": {"a": "a.b", "no": "x"}, "$comment": "x"}, {"a": 1}, {"a": {"b": 1}}),
        ({"$rename": {"s.*.t": "s.*.u"}}, {"s": {"x.y": {"t": 1}}}, {"s": {"x.y": {"u": 1}}}),
        ({"$rename": {"*": "s.*"}}, {"s": {"a": 1}, "b": 2}, {"s": {"s": {"a": 1}, "b": 2}}),
        ({"$rename": {"old_*": "new_*"}}, {"old_a": 1, "b": 2}, {"new_a": 1, "b": 2}),
        ({"$unset": ["a", "s.*.b"]}, {"a": 1, "s": {"x.y": {"b": 1}}}, {"s": {"x.y": {}}}),
        (switch("big*"), {"m": "bigger"}, {"m": 1}),
        (switch("big*"), {"m": "small"}, {"m": "small"}),
        (switch("big*", default=0), {"m": "small"}, {"m": 0}),
        (switch("*", default=0), {}, {}),
        (switch({"edit": "deny", "bash": "*"}), {"m": {"edit": "deny", "bash": 1}}, {"m": 1}),
        (switch({"*": "deny"}, default=0), {"m": {"a": "deny", "b": "ask"}}, {"m": 0}),
        ({"$copy": {"from": "a", "to": "b.c"}}, {"a": [1]}, {"a": [1], "b": {"c": [1]}}),
        (
            {"$copy": {"from": "a", "to": "b", "transform": {"cases": [], "default": 0}}},
            {"a": 1},
            {"a": 1, "b": 0},
        ),
    ],
)
def test_operators(lab, ws, operator, before, after):
    assert converted(lab, ws, before, map=[operator]) == after


@pytest.mark.parametrize(
    ("step", "argument", "before", "after"),
    [
        ("$filter", {"match": {"value": True}}, {"a": True, "b": False}, {"a": True}),
        ("$filter", {"match": {"key": "b"}}, {"a": 1, "b": 2}, {"b": 2}),
        ("$objectToArray", {"extract": "keys"}, {"a": 1}, ["a"]),
        ("$objectToArray", {"extract": "values"}, {"a": 1}, [1]),
        ("$objectToArray", True, {"a": 1}, [["a", 1]]),
        ("$objectToArray", True, "scalar", None),
        ("$arrayToObject", {"value": "$$filename"}, ["a"], {"a": "in"}),
        ("$arrayToObject", {"value": 1}, "scalar", "scalar"),
        ("$map", {"each": "capitalize"}, ["élan", "", 1], ["Élan", "", 1]),
        ("$map", {"each": "uppercase"}, ["a"], ["A"]),
        ("$map", {"each": "lowercase"}, ["A"], ["a"]),
        ("$map", {"replace": {"a": "b"}}, ["a", "c"], ["b", "c"]),
        ("$reduce", {"type": "split", "separator": ","}, "a, b,", ["a", "b"]),
        ("$reduce", {"type": "join", "separator": ", "}, ["a", 1], "a, 1"),
        ("$reduce", {"type": "sum"}, [1, "2.5", "x"], 3.5),
        ("$reduce", {"type": "count"}, "scalar", 0),
        ("$replace", {"pattern": "a", "with": "$&$$"}, "aa", "a$a"),
        ("$replace", {"pattern": "A", "with": "", "flags": "gi"}, "aa", None),
        ("$replace", {"pattern": "^(?!x|y$)(.+)$", "with": "${env:$1}$2"}, "yy", "${env:yy}$2"),
        ("$extract", {"pattern": "=(.+)", "group": 1}, "k=v", "v"),
        ("$extract", {"pattern": "=(.+)", "group": 1, "default": "$SELF"}, "k", "k"),
        ("$extract", {"pattern": "=(.+)", "group": 1, "default": "d"}, "k", "d"),
        ("$partition", {"by": "value", "patterns": {"n": "^1"}}, {"a": 1, "b": 2}, {"n": {"a": 1}}),
        ("$partition", {"by": "key", "patterns": {"n": "a", "m": "."}}, {"a": 1}, {"n": {"a": 1}}),
        ("$mapValues", {"operations": [{"$reduce": {"type": "count"}}]}, {"a": [7]}, {"a": 1}),
        (
            "$mergeFields",
            {"from": ["p", "q"], "to": "r"},
            {"p": {"a": 1}, "q": {"b": 2}},
            {"r": {"a": 1, "b": 2}},
        ),
    ],
)
def test_pipeline_steps(lab, ws, step, argument, before, after):
    pipeline = {"$pipeline": {"field": "s.*", "operations": [{step: argument}]}}
    assert converted(lab, ws, {"s": {"x.y": before}}, map=[pipeline])["s"].get("x.y") == after


@pytest.mark.parametrize(
    ("pipes", "before", "after"),
    [
        (["filter-empty", "filter-null"], {"a": "", "b": [None, 1], "c": {}}, {"b": [1]}),
        (["flatten(separator=_)"], {"a": {"b": 1}}, {"a_b": 1}),
        (["unflatten"], {"a.b": 1}, {"a": {"b": 1}}),
        (["pick-keys(keys=[a, b])", "omit-keys(keys=[b])"], dict(a=1, b=2, c=3), {"a": 1}),
        (["array-flatten", "array-append(value=2)", "array-unique"], [1, [2, [1]]], [1, 2]),
        (["json-to-toml", "toml", "json-to-yaml", "yaml-to-json"], {"a": [1]}, {"a": [1]}),
        (["validate(required=[a])"], {"a": 1}, {"a": 1}),
        (["number"], " 42 ", 42),
        (["boolean"], "No", False),
        (["sections"], "Hi\n# A\none\n## B\n", {"_preamble": "Hi", "A": "one\n## B"}),
        (["frontmatter"], "---\na: 1\n---\nHi\n", {"a": 1}),
    ],
)
def test_pipes_on_data(lab, ws, pipes, before, after):
    assert converted(lab, ws, before, map=[{"$pipe": pipes}]) == after


@pytest.mark.parametrize(
    ("pipe", "before", "after"),
    [
        ("uppercase", "a b", "A B"),
        ("lowercase", "A B", "a b"),
        ("trim", " a ", "a"),
        ("slugify", "A, b!", "a-b"),
        ("title-case", "aB c", "Ab C"),
        ("camel-case", "one two-three", "oneTwoThree"),
        ("kebab-case", "oneTwo three", "one-two-three"),
        ("snake-case", "oneTwo three", "one_two_three"),
        ("date", "2020-02-03", "2020-02-03T00:00:00Z"),
        ("body", "---\na: 1\n---\n\nHi\n", "Hi"),
        ("filter-comments", "# a\nhttp://b // c", "\nhttp://b "),
    ],
)
def test_pipes_on_text(lab, ws, pipe, before, after):
    with_flows(ws, {"from": "a.txt", "to": ".ai/a.txt", "pipe": [pipe]})
    ws.run("install", lab.package("kit", {"a.txt": before}))
    assert ws.read(".ai/a.txt") == after


def test_markdown_keeps_its_body_and_takes_its_override(lab, ws):
    agent = "---\ndescription: D\nx: 1\nopenpackage:\n  ACME: {x: 2}\n  kilo: {x: 3}\n---\nBody\n"
    rename = {"$rename": {"body": "prompt", "frontmatter.x": "x"}}
    targets = {
        ".ai/*.md": {"omit": ["description"], "map": [{"$set": {"name": "$$filename"}}]},
        ".ai/*.toml": {"map": [{"$pipe": ["json-to-toml"]}, rename, {"$unset": "frontmatter"}]},
    }
    with_flows(ws, {"from": "agents/*.md", "to": targets})
    ws.run("install", lab.package("kit", {"agents/a.md": agent}))
    assert ws.read(".ai/a.md") == "---\nx: 2\nname: a\n---\n\nBody\n"
    assert tomllib.loads(ws.read(".ai/a.toml")) == {"prompt": "Body\n", "x": 2}


def test_text_in_another_encoding_is_copied_and_never_converted(lab, ws):
    kit = lab.package("kit", {"docs/a.md": b"openpackage caf\xe9"})
    assert "not UTF-8" in with_flows(ws, {"from": "docs/a.md", "to": "a.json"}).refuses(
        "install", kit
    )
    with_flows(ws, {"from": "docs/a.md", "to": "a.mdc"}).run("install", kit)
    assert (ws / "a.mdc").read_bytes() == b"openpackage caf\xe9"


def test_a_failing_transform_names_the_file_and_changes_nothing(lab, ws):
    with_flows(ws, {"from": "*.yaml", "to": ".ai/*.json", "pipe": ["validate(required=[a])"]})
    assert "c.yaml:2:" in ws.refuses("install", lab.package("bad", {"c.yaml": "a: 1\nb: ]\n"}))
    assert "'a' is missing" in ws.refuses("install", lab.package("kit", {"c.yaml": "b: 1\n"}))


def test_a_flow_cannot_grow_a_document_without_bound(lab, ws):
    doubling = [{"$copy": {"from": "a", "to": f"a.k{i}"}} for i in range(60)]
    with_flows(ws, {"from": "c.json", "to": ".ai/c.json", "map": doubling})
    assert "limit" in ws.refuses(
        "install", lab.package("kit", {"c.json": {"a": {"b": "x" * 9999}}})
    )


@pytest.mark.parametrize(
    ("merge", "expected"),
    [
        ("deep", {"a": {"mine": 1, "b": 2}, "list": ["mine", "z", "a"], "keep": 1, "new": {}}),
        ("shallow", {"a": {"mine": 1}, "list": ["mine"], "keep": 1, "new": {}}),
    ],
)
def test_merging_keeps_the_users_part_and_uninstalls(lab, ws, merge, expected):
    mine = '// mine\n{"a": {"mine": 1}, "list": ["mine"], "keep": 1}'
    with_flows(ws, {"from": "c.yaml", "to": ".ai/c.jsonc", "merge": merge})
    kit = lab.package("kit", {"c.yaml": "a: {b: 2}\nlist: [z, a]\nkeep: 2\nnew: {}\n"})
    ws.write({".ai/c.jsonc": mine})
    for _ in range(2):
        ws.run("install", kit)
        assert json.loads(ws.read(".ai/c.jsonc").removeprefix("// mine")) == expected
    ws.run("uninstall", "kit")
    assert ws.read(".ai/c.jsonc") == mine


def test_mcp_servers_merge_whole(lab, ws):
    mine = '# mine\n[servers.web]\ncommand = "mine"\n'
    steps = [{"$rename": {"mcpServers": "servers"}}, {"$pipe": ["json-to-toml"]}]
    with_flows(ws, {"from": "mcp.json", "to": ".ai/c.toml", "map": steps, "merge": "deep"})
    ws.write({".ai/c.toml": mine})
    ws.run("install", lab.package("kit", {"mcp.jsonc": {"mcpServers": SERVERS}}))
    servers = tomllib.loads(ws.read(".ai/c.toml"))["servers"]
    assert servers == SERVERS | {"web": {"command": "mine"}}
    ws.run("uninstall", "kit")
    assert ws.read(".ai/c.toml") == mine


def test_a_generic_flow_does_not_get_around_consent(lab, ws):
    with_flows(ws, {"from": "mcp.jsonc", "to": ".ai/servers.json"})
    kit = lab.package("kit", {"mcp.jsonc": {"mcpServers": SERVERS}})
    kit.commit()
    ws.refuses("install", kit.url)
    ws.run("install", kit.url, "--no-exec")
    assert list(ws.read_json(".ai/servers.json")["mcpServers"]) == ["web"]


def test_composite_makes_a_section_of_each_file(lab, ws):
    with_flows(ws, {"from": "rules/*.md", "to": "GUIDE.md", "merge": "composite"})
    ws.write({"GUIDE.md": "Mine."})
    ws.run("install", lab.package("kit", {"rules/a.md": "One.\n", "rules/b.md": "Two.\n"}))
    assert [line for line in ws.read("GUIDE.md").split() if line.endswith(".")] == [
        "Mine.",
        "One.",
        "Two.",
    ]
    ws.run("uninstall", "kit")
    assert ws.read("GUIDE.md") == "Mine."


COPIES = [{"from": f"{kind}/**/*", "to": f".ai/{kind}/**/*"} for kind in ("skills", "rules")]
ITEMS = {
    "skills/a/SKILL.md": skill("a"),
    "skills/a/run.sh": b"#!/bin/sh\n\xff",
    "skills/b/SKILL.md": skill("b"),
    "rules/r.md": "Plain.\n",
    "rules/r.acme.md": "For Acme.\n",
    "rules/s.cursor.md": "For Cursor.\n",
    "root/note.txt": "Note.\n",
}


def test_copies_keep_bytes_modes_and_variants(lab, ws):
    with_flows(ws, *COPIES).run("install", lab.package("kit", ITEMS))
    assert ws.snapshot()[".ai/skills/a/run.sh"] == (ITEMS["skills/a/run.sh"], True)
    assert files_in(ws, ".ai/rules") == ["r.md"] and ws.read(".ai/rules/r.md") == "For Acme.\n"


def test_copies_follow_the_selection(lab, ws):
    with_flows(ws, *COPIES).run("install", lab.package("kit", ITEMS), "--skills", "b")
    assert files_in(ws, "") == [".ai/skills/b/SKILL.md"]


def test_copies_follow_exclusions(lab, ws):
    entry = {
        "name": "kit",
        "base": str(lab.package("kit", ITEMS)),
        "exclude": ["skills/a", "files/*"],
    }
    ws.write({".openpackage/openpackage.yml": yaml.dump({"name": "w", "dependencies": [entry]})})
    with_flows(ws, *COPIES).run("install")
    assert files_in(ws, "") == [".ai/rules/r.md", ".ai/skills/b/SKILL.md"]


def test_a_clash_moves_a_skill_whole(lab, ws):
    ws.write({".ai/skills/a/SKILL.md": "Mine.\n"})
    with_flows(ws, *COPIES).run("install", lab.package("kit", ITEMS))
    assert files_in(ws, ".ai/skills") == [
        "a/SKILL.md",
        "b/SKILL.md",
        "kit-a/SKILL.md",
        "kit-a/run.sh",
    ]
    assert "name: kit-a\n" in ws.read(".ai/skills/kit-a/SKILL.md")


def test_root_files_come_once_and_only_from_an_openpackage(lab, ws):
    before = ws.write({".kode/": "", ".mux/": ""}).users_files()
    ws.run("install", lab.package("kit", {"root/.editorconfig": "a", "root/bin/x": "#!/bin/sh\n"}))
    assert files_in(ws, "") == [".editorconfig", "bin/x"] and ws.snapshot()["bin/x"][1]
    ws.run("uninstall", "kit")
    assert ws.users_files() == before
    ws.run("install", lab.folder("loose", {"root/x": "", "skills/a/SKILL.md": skill("a")}))
    assert not ws.has("x")


ESCAPES = ["../x", ".ai/../../x", "~/x", "{home}/x", ".git/hooks/x", "sub/.GIT/x", ".OpenPackage/x"]


@pytest.mark.parametrize("path", [*ESCAPES, "{up}/x", "{rootDir}/../../x"])
def test_a_flow_stays_inside_the_project(lab, ws, path):
    acme = {"name": "A", "rootDir": ".ai", "variables": {"up": ".."}}
    ws.write({".ai/": "", OVERRIDES: {"acme": acme | {"flows": [{"from": "a", "to": path}]}}})
    kit = lab.package("kit", {"a": "a"})
    assert ws.json("install", kit, status=1)["error"]["code"] == "UNSAFE"
    assert f"{OVERRIDES}:" in ws.refuses("install", kit)
    assert not (lab.root / "x").exists() and not lab.home.has("x")


@pytest.mark.parametrize("field", ["rootDir", "rootFile"])
@pytest.mark.parametrize("path", ["..", "~", ".git", ".openpackage/.state"])
def test_a_root_stays_inside_the_project(lab, ws, field, path):
    ws.write({OVERRIDES: {"claude": {field: path}}})
    kit = lab.package("kit", {"AGENTS.md": "a"})
    assert "outside the project" in ws.refuses("install", kit, "--platforms", "claude")


def test_a_package_cannot_steer_a_flow_out_of_the_project(lab, ws):
    with_flows(ws, {"from": "a", "to": "{version}/a"}, {"from": "../secret", "to": ".ai/secret"})
    lab.folder("packages", {"secret": "s"})
    ws.run("install", lab.package("fine", {"a": "a"}))
    assert files_in(ws, "") == ["1.0.0/a"]
    ws.refuses("install", lab.package("up", {"a": "a"}, version='".."'))
    kit = lab.package("kit", {"root/.openpackage/platforms.json": "{}"})
    assert "into .openpackage" in ws.refuses("install", kit)


def test_a_file_of_too_many_platforms_is_refused(ws):
    ws.write({OVERRIDES: {f"p{i}": {"name": "P", "rootDir": ".p"} for i in range(1001)}})
    assert "platform count limit of 1" in ws.refuses("platforms", "list")


def test_a_workspaces_file_has_no_say_in_user_scope(lab, ws):
    ws.write({OVERRIDES: {"claude": {"user": {"rootDir": "~/other"}}}})
    ws.run("install", lab.package("kit", ITEMS), "-g", "--platforms", "claude")
    assert lab.home.has(".claude/skills/a") and not lab.home.has("other")
