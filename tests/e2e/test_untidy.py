"""Files as people really save them give the clean result, or a message with the cause."""

import json

import pytest
from harness import skill

TIDY = {
    "rules/style.md": '---\ndescription: Café\nglobs:\n  - "src/**/*.ts"\n---\nUse tabs.\n',
    "agents/reviewer.md": "---\ndescription: Reviews\ntools: Read, Grep\n---\nReview it.\n",
    "skills/lint/SKILL.md": skill("lint"),
    "extra/go.md": "Go.\n",
    ".mcp.json": '{"mcpServers": {"db": {"command": "db", "env": {"A": "café"}}}}\n',
    "hooks/hooks.json": '{"PreToolUse": [{"matcher": "Bash", "hooks": [{"command": "x"}]}]}\n',
    ".claude-plugin/plugin.json": '{"name": "kit", "commands": ["./extra/go.md"]}\n',
}
KEYS = ("description", "globs", "tools", "mcpServers", "env", "matcher", "commands")


def with_capital_keys(text):
    for key in KEYS:
        capital = key[0].upper() + key[1:]
        text = text.replace(f"{key}:", f"{capital}:").replace(f'"{key}":', f'"{capital}":')
    return text


HABITS = {
    "BOM": lambda text: "\ufeff" + text,
    "CRLF": lambda text: text.replace("\n", "\r\n"),
    "blank lines": lambda text: f"\n{text}\n\n",
    "tabs": lambda text: text.replace(": ", ":\t").replace("\n  -", "\n\t-"),
    "spaces after a fence": lambda text: text.replace("---\n", "--- \n"),
    "capital keys": with_capital_keys,
    "curly quotes": lambda text: text.replace('"src/**/*.ts"', "“src/**/*.ts”"),
    "backslashes": lambda text: text.replace("./extra/go.md", ".\\\\extra\\\\go.md"),
}


def installed(lab, name, files):
    ws = lab.workspace(name)
    ws.run("install", lab.folder(f"{name}-source/kit", files), "--platforms", "copilot,gemini")
    return {path: it[0].decode().split() for path, it in ws.users_files().items() if it}


@pytest.mark.parametrize("habit", HABITS)
def test_an_untidy_package_installs_as_the_tidy_one(lab, habit):
    untidy = {path: HABITS[habit](text) for path, text in TIDY.items()}
    assert untidy != TIDY
    tidy = installed(lab, "tidy", TIDY)
    assert len(tidy) >= 7 and installed(lab, "untidy", untidy) == tidy


@pytest.mark.parametrize(
    ("path", "text", "cause"),
    [
        ("rules/a.md", b"---\rglobs: a\r---\rA", "carriage return"),
        ("rules/a.md", "---\nglobs: a\n---\nA".encode("utf-16"), "UTF-8"),
        ("mcp.jsonc", "```json\n{}\n```", "Markdown code fence"),
        ("mcp.jsonc", json.dumps({"mcpServers": {"db": {"command": ""}}}), "neither a command"),
    ],
)
def test_what_cannot_be_read_is_named_with_its_cause(lab, ws, path, text, cause):
    kit = lab.package("kit", {path: text, "rules/b.md": "B\n"})
    output = ws.run("install", kit, "--platforms", "claude").stderr
    assert path in output and cause in output


@pytest.mark.parametrize("remote", [False, True])
def test_spaces_and_accents_in_paths_work_in_a_plain_locale(lab, remote):
    plain = {"env": {"LANG": "C", "LC_ALL": "C"}}
    ws = lab.workspace("mein Büro/项目 1", {".claude/": None})
    files = {"skills/lint/SKILL.md": skill("lint"), "skills/lint/é è/ü 文.md": "A\n"}
    kit = lab.folder("la boîte/kit", {**files, "openpackage.yml": "name: kit\n"})
    kit.commit()
    before = ws.users_files()
    ws.run("install", kit.url if remote else kit, **plain)
    assert ws.read(".claude/skills/lint/é è/ü 文.md") == "A\n"
    ws.run("audit", **plain)
    ws.write({".claude/skills/lint/é è/ü 文.md": "B\n"})
    assert "é è/ü 文.md" in ws.run("status", "--check", status=1, **plain).output
    ws.run("install", "--force", **plain)
    ws.run("uninstall", "kit", **plain)
    assert ws.users_files() == before


def test_a_skills_keys_get_the_spelling_that_tools_know(ws, lab):
    header = "name: a\ndescription: d\ndisable_model_invocation: true\nAllowed-Tools: Read\n"
    kit = lab.package("kit", {"skills/a/SKILL.md": f"---\n{header}---\nWork.\n"})
    ws.run("install", kit, "--platforms", "claude")
    installed = ws.read(".claude/skills/a/SKILL.md")
    assert "\ndisable-model-invocation: true\nallowed-tools: Read\n" in installed
