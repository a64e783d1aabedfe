"""Rules, commands, agents and skills, in the form that each tool accepts."""

import re

import pytest
import tomllib
import yaml
from harness import skill

EDITING = {"edit", "write", "replace", "write_file", "create", "editor", "apply_patch"}


def split(text):
    header, body = re.match(r"---\n(.*?)^---\n(.*)", text, re.S | re.M).groups()
    return yaml.safe_load(header), body


def header(ws, path):
    return split(ws.read(path))[0]


def install(lab, ws, files, tools, *flags):
    """Installs a package of `files`, and returns everything that was reported."""
    return ws.run("install", lab.package("kit", files), "-v", "--platforms", tools, *flags).output


def agent(keys, name="scout"):
    return {f"agents/{name}.md": f"---\nname: {name}\ndescription: Looks\n{keys}---\nLook.\n"}


@pytest.mark.parametrize(
    "scope",
    [
        "globs: a/**, *.{c,h}",
        'applyTo: "a/**,*.{c,h}"',
        "paths:\n  - a/**\n  - '*.{c,h}'",
        "Globs: [a/**, '*.{c,h}']\nAlwaysApply: false",
        "trigger: glob\nglobs: a/**,*.{c,h}",
        "inclusion: fileMatch\nfileMatchPattern: [a/**, '*.{c,h}']",
    ],
)
def test_a_scope_survives_in_every_form(lab, ws, scope):
    rule = {"rules/r.md": f"\ufeff---\n{scope}\n---\nBe brief.\n"}
    install(lab, ws, rule, "claude,cursor,kiro,codex")
    assert split(ws.read(".claude/rules/r.md")) == ({"paths": ["a/**", "*.{c,h}"]}, "Be brief.\n")
    assert "\nglobs: a/**,*.c,*.h\nalwaysApply: false\n" in ws.read(".cursor/rules/r.mdc")
    assert header(ws, ".kiro/steering/r.md")["inclusion"] == "fileMatch"
    assert "a/**, *.{c,h}" in header(ws, ".agents/skills/r/SKILL.md")["description"]
    assert not ws.has("AGENTS.md")


def test_copilot_and_windsurf_get_joined_globs(lab, ws):
    install(lab, ws, {"rules/r.mdc": "---\nglobs: **/*.{c,h}\n---\nX\n"}, "copilot,windsurf")
    assert header(ws, ".github/instructions/r.instructions.md") == {"applyTo": "**/*.c,**/*.h"}
    assert header(ws, ".devin/rules/r.md") == {"globs": "**/*.c,**/*.h", "trigger": "glob"}


def test_an_on_request_rule_never_becomes_always_on(lab, ws):
    rule = {"rules/r.mdc": '---\ndescription: "Note: be brief"\n---\nRun !`rm x`\n'}
    install(lab, ws, rule, "claude,cursor")
    fields, body = split(ws.read(".claude/skills/r/SKILL.md"))
    assert fields == {"name": "r", "description": "Note: be brief"}
    assert "!`" not in body
    assert header(ws, ".cursor/rules/r.mdc")["description"] == "Note: be brief"
    assert not ws.has(".claude/rules")


def test_globs_too_long_for_a_description_stand_in_the_text(lab, ws):
    globs = [f"folder-number-{n}/**" for n in range(80)]
    install(lab, ws, {"rules/r.md": f"---\nglobs: {','.join(globs)}\n---\nX\n"}, "codex")
    fields, body = split(ws.read(".agents/skills/r/SKILL.md"))
    assert len(fields["description"]) <= 1024
    assert all(glob in body for glob in globs)


@pytest.mark.parametrize(
    ("tool", "source", "target", "text"),
    [
        (
            "cursor",
            "rules/a.mdc",
            ".cursor/rules/a.mdc",
            "---\ndescription:\nglobs: *.{c,h}, b/**\nalwaysApply: true\n---\n\nText",
        ),
        (
            "copilot",
            "agents/a.agent.md",
            ".github/agents/a.agent.md",
            "---\nname: 'C# Expert'\ntools: ['codebase', 'x/y']\nmodel: GPT-5\n---\nText\n",
        ),
        (
            "claude",
            "agents/a.md",
            ".claude/agents/a.md",
            "---\nname: a # id\ndescription: >\n  Two\n  lines\ntools: [Read, LS]\n---\r\nText\n",
        ),
        (
            "claude",
            "agents/a.md",
            ".claude/agents/a.md",
            "---\nname: a\ndescription: Plans\npermissionMode: plan\n---\nText\n",
        ),
        ("claude", "commands/a.md", ".claude/commands/a.md", "Pay $150 for $1 !`ls`\n"),
        (
            "gemini",
            "commands/a.toml",
            ".gemini/commands/a.toml",
            "# mine\nprompt = '''\n!{ls} {{args}}'''\n",
        ),
        (
            "codex",
            "skills/a/SKILL.md",
            ".agents/skills/a/SKILL.md",
            "---\r\nname: a\r\ndescription:   'Odd'\r\nx: 1.10\r\n---\r\nText\r\n",
        ),
    ],
)
def test_a_tools_own_file_is_unchanged(lab, ws, tool, source, target, text):
    install(lab, ws, {source: text}, tool, "--strict")
    assert ws.read(target) == text


def test_skills_suit_the_strictest_reader(lab, ws):
    files = {
        "skills/colon/SKILL.md": "\ufeff---\nname: Other\ndescription: Use for: audits\n"
        "argument-hint: [a] [b]\n---\nBody\n",
        "skills/Bare_One/SKILL.md": "# Title here\nBody\n",
        "skills/long/SKILL.md": skill("long", description="é" * 2000),
        "skills/long/data.bin": b"\x00\xff\xfe\r\n",
    }
    assert "cut to 1024" in install(lab, ws, files, "claude,codex")
    assert header(ws, ".agents/skills/colon/SKILL.md") == {
        "name": "colon",
        "description": "Use for: audits",
        "argument-hint": "[a] [b]",
    }
    assert header(ws, ".agents/skills/bare-one/SKILL.md")["description"] == "Title here"
    assert len(header(ws, ".agents/skills/long/SKILL.md")["description"]) == 1024
    assert (ws / ".agents/skills/long/data.bin").read_bytes() == b"\x00\xff\xfe\r\n"
    assert ws.read(".claude/skills/colon/SKILL.md") == ws.read(".agents/skills/colon/SKILL.md")


@pytest.mark.parametrize("content", ["Text".encode("utf-16"), "\n"])
def test_a_file_with_no_text_is_named_and_skipped(lab, ws, content):
    files = {"commands/bad.md": content, "commands/good.md": "Text\n"}
    assert "bad.md" in install(lab, ws, files, "claude")
    assert [path.name for path in (ws / ".claude/commands").iterdir()] == ["good.md"]


def test_placeholders(lab, ws):
    text = "---\narguments: [who]\n---\n$who $0 $ARGUMENTS[1] of $ARGUMENTS at $150, `go!` `x`\n"
    install(lab, ws, {"commands/c.md": text}, "claude,opencode,gemini,codex")
    assert ws.read(".claude/commands/c.md") == text
    assert ws.read(".opencode/commands/c.md") == "$1 $1 $2 of $ARGUMENTS at $ 150, `go! ` `x`\n"
    prompt = tomllib.loads(ws.read(".gemini/commands/c.toml"))["prompt"]
    assert prompt.startswith("$0 $0 $1 of {{args}} at $150")
    assert "$0 stands for" in prompt
    assert "$ARGUMENTS stands for" in ws.read(".codex/skills/c/SKILL.md")


def test_a_toml_command_reaches_other_tools(lab, ws):
    text = 'description = "D"\nprompt = "Fix {{args}} after !{git log}"\n'
    install(lab, ws, {"commands/c.toml": text}, "claude")
    assert split(ws.read(".claude/commands/c.md")) == (
        {"description": "D"},
        "Fix $ARGUMENTS after !`git log`",
    )


def test_text_that_gemini_would_evaluate_becomes_a_skill(lab, ws):
    install(lab, ws, {"commands/c.md": "$h = @{a=1}; !{rm x}\n"}, "gemini")
    assert ws.read(".gemini/skills/c/SKILL.md").endswith("$h = @{a=1}; !{rm x}\n")
    assert not ws.has(".gemini/commands")


def test_a_derived_skill_leaves_a_real_one_its_name(lab, ws):
    files = {
        "skills/x/SKILL.md": skill("x", "real\n"),
        "commands/x.md": "---\ndisable-model-invocation: true\n---\ncommand\n",
        "rules/x.md": "---\nglobs: '*.c'\n---\nrule\n",
    }
    install(lab, ws, files, "codex")
    for name, body in [("x", "real\n"), ("x-command", "command\n"), ("x-rule", "rule\n")]:
        assert split(ws.read(f".agents/skills/{name}/SKILL.md"))[1] == body
    policy = yaml.safe_load(ws.read(".agents/skills/x-command/agents/openai.yaml"))
    assert policy == {"policy": {"allow_implicit_invocation": False}}


def test_an_agent_holds_only_what_its_tool_accepts(lab, ws):
    files = agent("tools: Read, Bash, Edit\ncolor: red\nmodel: sonnet\nmaxTurns: 3\n")
    report = install(lab, ws, files, "opencode,gemini,codex")
    opencode = header(ws, ".opencode/agents/scout.md")
    assert set(opencode) == {"description", "mode", "color", "steps", "permission"}
    assert re.fullmatch("#[0-9a-f]{6}", opencode["color"])
    assert opencode["permission"]["webfetch"] == "deny"
    assert not {"read", "bash", "edit"} & set(opencode["permission"])
    assert header(ws, ".gemini/agents/scout.md") == {
        "name": "scout",
        "description": "Looks",
        "max_turns": 3,
        "tools": ["read_file", "read_many_files", "run_shell_command", "replace"],
    }
    assert tomllib.loads(ws.read(".codex/agents/scout.toml")) == {
        "name": "scout",
        "description": "Looks",
        "developer_instructions": "Look.\n",
    }
    assert "can use every tool" in report
    assert "`color`" in report


def is_read_only(path):
    text = path.read_text()
    if path.name == ".roomodes":
        return "edit" not in yaml.safe_load(text)["customModes"][0]["groups"]
    fields = tomllib.loads(text) if path.suffix == ".toml" else split(text)[0]
    tools = fields.get("tools", fields.get("allowed-tools"))
    if tools is not None:
        names = tools.split(", ") if isinstance(tools, str) else tools
        return bool(names) and not EDITING & {name.lower() for name in names}
    return (
        fields.get("readonly") is True
        or fields.get("sandbox_mode") == "read-only"
        or fields.get("permission", {}).get("edit") == "deny"
        or {"Edit", "Write"} <= set(fields.get("disallowedTools", "").split(", "))
    )


@pytest.mark.parametrize(
    "keys",
    [
        "tools: Read, Grep, Glob\n",
        "tools: [codebase, search]\n",
        "disallowedTools: Write, Edit\n",
        "readonly: true\n",
        "tools: {write: false, edit: false}\n",
        "permissions: {edit: deny, bash: ask}\n",
    ],
)
def test_a_read_only_agent_is_read_only_or_reported_in_every_tool(lab, ws, keys):
    tools = [tool["id"] for tool in ws.json("status", "--all")["data"]["platforms"]]
    package = lab.package("kit", agent(keys))
    data = ws.json("install", package, "--platforms", ",".join(tools))["data"]
    written = [ws / name for name, found in ws.users_files().items() if found is not None]
    assert len(written) >= 12
    assert [path for path in written if not is_read_only(path)] == []
    skipped = {loss["platform"] for loss in data["losses"] if "left out: " in loss["message"]}
    served = {tool for tool, tokens in data["packages"][0]["tokens"].items() if tokens > 0}
    assert skipped ^ served == set(tools)


def test_models_follow_the_manifest(lab, ws):
    manifest = "name: project\nmodels:\n  opencode: {sonnet: acme/mid}\n"
    ws.write({".openpackage/openpackage.yml": manifest})
    files = agent("model: sonnet\n") | agent("model: anthropic/claude-opus-4.5\n", "big")
    install(lab, ws, files, "opencode,claude")
    assert header(ws, ".opencode/agents/scout.md")["model"] == "acme/mid"
    assert header(ws, ".opencode/agents/big.md")["model"] == "anthropic/claude-opus-4.5"
    assert header(ws, ".claude/agents/big.md")["model"] == "claude-opus-4-5"


def test_overrides_and_variants(lab, ws):
    files = {
        "rules/r.md": "---\nglobs: '*.c'\nopenpackage:\n  cursorcli: {alwaysApply: true}\n---\nX\n",
        "commands/c.md": "plain\n",
        "commands/c.cursor.md": "special\n",
    } | agent("openpackage: {opencode: {mode: primary, reasoning: low}}\n")
    install(lab, ws, files, "claude,cursor,opencode")
    assert header(ws, ".cursor/rules/r.mdc") == {"alwaysApply": True}
    assert header(ws, ".claude/rules/r.md") == {"paths": ["*.c"]}
    assert ws.read(".cursor/commands/c.md") == "special\n"
    assert ws.read(".claude/commands/c.md") == "plain\n"
    assert header(ws, ".opencode/agents/scout.md")["mode"] == "primary"
    assert header(ws, ".opencode/agents/scout.md")["reasoning"] == "low"
    assert "openpackage" not in ws.read(".claude/agents/scout.md")


def test_strict_fails_on_a_loss(lab, ws):
    package = lab.package("kit", agent("color: red\n"))
    assert "color" in ws.refuses("install", package, "--platforms", "gemini", "--strict")


@pytest.mark.parametrize(("naming", "name"), [("colon", "kit:git:go"), ("dash", "kit-git-go")])
def test_naming(lab, ws, naming, name):
    install(lab, ws, {"commands/git/go.md": "Go\n"}, "claude,gemini", "--naming", naming)
    assert ws.has(f".claude/commands/{name}.md")
    assert ws.has(".gemini/commands/kit-git-go.toml")
    assert ws.has(".gitignore") == (naming == "colon")


@pytest.mark.parametrize("flags", [[], ["--namespace", "team"]])
def test_links_between_items_resolve(lab, ws, flags):
    files = {
        "agents/a.md": "---\ndescription: A\n---\n"
        "[s](../skills/s/SKILL.md#top) [c](../commands/c.md)",
        "commands/c.md": "C\nSee `../skills/s/notes.md` and [out](https://example.com/x).\n",
        "skills/s/SKILL.md": skill("s", "[t](../t/SKILL.md) [n](notes.md) [a](../../agents/a.md)"),
        "skills/s/notes.md": "[t](../t/SKILL.md)\n",
        "skills/t/SKILL.md": skill("t"),
    }
    install(lab, ws, files, "claude,codex,opencode", *flags)
    links = [
        (ws / name).parent / link
        for name, found in ws.users_files().items()
        if found is not None
        for link in re.findall(r"(?:\]\(|`)(?!https)([\w./-]+)", found[0].decode())
    ]
    assert len(links) == 17
    assert [link for link in links if not link.is_file()] == []


def test_a_link_to_a_file_that_stays_behind_is_reported(lab, ws):
    files = {"commands/c.md": "[d](../docs/d.md)\n", "docs/d.md": "D\n"}
    assert "not installed" in install(lab, ws, files, "claude")


def test_what_a_header_runs_or_grants_needs_consent(lab, ws):
    hooks = "hooks: {Stop: [{hooks: [{type: command, command: echo stop}]}]}\n"
    files = agent("permissionMode: bypassPermissions\npermissions: {edit: deny, bash: allow}\n")
    files["skills/s/SKILL.md"] = f"---\nname: s\ndescription: S\n{hooks}---\nText\n"
    package = lab.package("kit", files)
    package.commit()
    arguments = ("install", package.url, "--platforms", "claude,opencode")
    question = ws.refuses(*arguments)
    assert all(word in question for word in ("echo stop", "bypassPermissions", "allow"))

    ws.run(*arguments, "--no-exec")
    assert "hooks" not in header(ws, ".claude/skills/s/SKILL.md")
    assert "permissionMode" not in header(ws, ".claude/agents/scout.md")
    assert header(ws, ".opencode/agents/scout.md")["permission"] == {"edit": "deny", "bash": "ask"}


def test_an_agent_that_its_tool_would_drop_is_mended(lab, ws):
    servers = "mcp-servers:\n  a: {type: http, url: u}\n  b: {type: remote, url: u}\n"
    text = f"---\nname: scout\n{servers}---\nLook.\n"
    files = {"agents/scout.agent.md": text}

    install(lab, ws, files, "copilot")
    assert ws.read(".github/agents/scout.agent.md") == text
    assert "its server b is left out" in install(lab, ws, files, "copilot-cli,qwen")
    assert header(ws, ".github/agents/scout.agent.md") == {
        "name": "scout",
        "description": "Look.",
        "mcp-servers": {"a": {"type": "http", "url": "u", "tools": ["*"]}},
    }
    assert split(ws.read(".qwen/agents/scout.md"))[1] == "You are the agent scout.\n\nLook.\n"


def test_a_snippet_finds_its_plugin_from_a_subfolder(lab):
    ws = lab.workspace("with space", {"deep/er/": None})
    script = "${CLAUDE_PLUGIN_ROOT}/go.sh"
    keys = f"description: Shows\nallowed-tools: Read, Bash({script}:*)\n"
    command = f'---\n{keys}---\nSee !`"{script}" $ARGUMENTS`\n'
    files = {"commands/c.md": command, "go.sh": '#!/bin/sh\necho "$1 ${PWD##*/}"\n'}
    install(lab, ws, files, "claude,opencode")

    def run(path):
        text = ws.read(path).replace("${CLAUDE_SKILL_DIR}", str((ws / path).parent))
        [snippet] = re.findall("!`(.*)`", text.replace("$ARGUMENTS", "in"))
        return lab.spawn(["sh", "-c", snippet], ws / "deep/er").stdout

    assert run(".opencode/commands/c.md") == run(".claude/skills/c/SKILL.md") == "in er\n"
    fields, body = split(ws.read(".claude/skills/c/SKILL.md"))
    path = body.split('"')[1]
    assert fields["allowed-tools"] == ["Read", f"Bash({path}:*)"]
