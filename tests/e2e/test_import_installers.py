"""`outfit import` of what APM, skills, rulesync and ruler installed."""

import hashlib
import os

import pytest
from harness import skill
from test_import import imports

LINT = {"scripts/run.sh": "#!/bin/sh\n", "SKILL.md": skill("lint", "Old.\n")}


def below(folder, files):
    return {f"{folder}/{name}": text for name, text in files.items()}


def sha256(text):
    return hashlib.sha256(text.encode()).hexdigest()


@pytest.fixture
def kit(lab):
    """github.com/acme/kit, which has moved on since the commit `kit.pinned`."""
    kit = lab.folder("hub/acme/kit.git")
    kit.pinned = kit.commit(below("skills/lint", LINT))
    kit.commit({"skills/lint/SKILL.md": skill("lint", "New.\n")})
    hub = (lab.root / "hub").as_uri()
    lab.home.write({".gitconfig": f'[url "{hub}/"]\n\tinsteadOf = https://github.com/\n'})
    return kit


def install_with_skills(ws, locked=None):
    entry = {
        "source": "acme/kit",
        "sourceType": "github",
        "skillPath": "skills/lint/SKILL.md",
        "computedHash": locked or sha256("".join(name + text for name, text in LINT.items())),
    }
    ws.write(below(".agents/skills/lint", LINT))
    ws.write({"skills-lock.json": {"version": 1, "skills": {"lint": entry}}, ".claude/skills/": ""})
    (ws / ".claude/skills/lint").symlink_to("../../.agents/skills/lint")
    return ws


def test_skills_is_pinned_at_the_commit_that_has_the_locked_files(ws, kit):
    before = install_with_skills(ws).write({".opencode/": ""}).snapshot()
    imports(ws)
    assert ws.users_files() == before
    assert kit.pinned in ws.read(".openpackage/outfit.lock")
    assert not ws.has(".openpackage/skills")

    ws.run("update")
    assert "New." in ws.read(".claude/skills/lint/SKILL.md")
    assert (ws / ".claude/skills/lint").is_symlink()


def test_an_edit_to_a_locked_skill_is_kept(ws, kit):
    install_with_skills(ws).write({".agents/skills/lint/scripts/run.sh": "#!/bin/sh\nmine\n"})
    imports(ws)
    ws.run("update")
    assert "New." in ws.read(".agents/skills/lint/SKILL.md")
    assert "mine" in ws.read(".agents/skills/lint/scripts/run.sh")


def test_a_skill_whose_version_is_gone_becomes_own_content(ws, kit):
    assert "no longer has" in imports(install_with_skills(ws, locked="0" * 64))
    assert "Old." in ws.read(".openpackage/skills/lint/SKILL.md")


def test_an_unreachable_source_stops_the_import_until_it_is_copied(ws):
    assert "--copy" in install_with_skills(ws).refuses("import", "--offline")
    ws.run("import", "--offline", "--copy")
    assert "Old." in ws.read(".openpackage/skills/lint/SKILL.md")


def test_apm(lab, ws, kit):
    tools = lab.folder("hub/acme/tools.git")
    rule = "---\napplyTo: '*.c'\n---\nUse tabs.\n"
    commit = tools.commit(
        {
            "apm.yml": "name: tools\ndependencies:\n  apm: [acme/kit/skills/lint]\n",
            ".apm/instructions/c.instructions.md": rule,
            ".apm/prompts/ship.prompt.md": "Ship.\n",
        }
    )
    tools.commit({".apm/instructions/c.instructions.md": rule.replace("tabs", "spaces")})
    deployed = "---\npaths: ['*.c']\n---\nUse tabs.\n"
    ws.write(
        {
            "apm.yml": "name: app\nversion: 1.0.0\ntarget: claude\ndependencies:\n"
            "  apm: [acme/tools, {name: x, marketplace: y}]\n"
            "  mcp:\n  - {name: db, registry: false, command: db, env: {URL: '${DB_URL}'}}\n",
            "apm.lock.yaml": {
                "dependencies": [
                    {
                        "repo_url": "acme/tools",
                        "resolved_commit": commit,
                        "deployed_files": [".claude/rules/c.md", ".claude/commands/ship.md"],
                        "deployed_file_hashes": {
                            ".claude/rules/c.md": "sha256:" + sha256(deployed),
                            ".claude/commands/ship.md": sha256("Ship.\n"),
                        },
                    },
                    {
                        "repo_url": "acme/kit",
                        "virtual_path": "skills/lint",
                        "resolved_commit": kit.pinned,
                        "deployed_files": [".claude/skills/lint/"],
                    },
                ]
            },
            ".apm/prompts/mine.prompt.md": "Mine.\n",
            ".claude/commands/mine.md": "Mine.\n",
            ".claude/rules/c.md": deployed,
            ".claude/commands/ship.md": "Ship, as I edited it.\n",
            ".mcp.json": {"mcpServers": {"db": {"command": "db", "env": {"URL": "resolved"}}}},
            "CLAUDE.md": "Be brief.\n\n<!-- apm:start -->\nUse tabs.\n<!-- apm:end -->\n",
            **below(".claude/skills/lint", LINT),
        }
    )
    assert "apm.yml:5" in imports(ws, "-y")

    lock = ws.read(".openpackage/outfit.lock")
    assert commit in lock and kit.pinned in lock
    assert os.listdir(ws / ".openpackage/commands") == ["mine.md"]
    assert sorted(os.listdir(ws / ".claude/commands")) == ["mine.md", "ship.md"]
    assert "edited" in ws.read(".claude/commands/ship.md")
    assert "resolved" in ws.read(".mcp.json")
    assert "resolved" not in ws.read(".openpackage/mcp.jsonc")
    assert "Be brief." in ws.read("CLAUDE.md") and "Use tabs." not in ws.read("CLAUDE.md")

    ws.run("update")
    assert "spaces" in ws.read(".claude/rules/c.md")


def test_rulesync(ws, kit):
    table = "Please also reference the following rules as needed.\n\nrules[1]:\n  - path: @x\n\n"
    ws.write(
        {
            "rulesync.jsonc": '{"targets": ["claudecode", "opencode"], // ours\n'
            '"sources": [{"source": "acme/kit"}],}',
            "rulesync.lock": {
                "sources": {"acme/kit": {"resolvedRef": kit.pinned, "skills": {"lint": {}}}}
            },
            ".rulesync/rules/main.md": "---\nroot: true\ntargets: ['*']\n---\nBe brief.\n",
            ".rulesync/rules/c.md": "---\nglobs: ['*.c']\n---\nUse tabs.\n",
            ".rulesync/commands/ship.md": "---\ntargets: [claudecode]\n---\nShip.\n",
            ".rulesync/subagents/plan.md": "---\nname: plan-it\ndescription: Plans\n"
            "claudecode: {model: opus}\n---\nPlan.\n",
            ".rulesync/mcp.jsonc": {"mcpServers": {"db": {"command": "db"}}},
            ".rulesync/hooks.jsonc": {"version": 1, "hooks": {"stop": [{"command": "./done.sh"}]}},
            **below(".rulesync/skills/.curated/lint", LINT),
            **below(".claude/skills/lint", LINT),
            **below(".opencode/skills/lint", LINT),
            "CLAUDE.md": "Be brief.\n\nAdded by hand.\n",
            "AGENTS.md": table + "Be brief.\n",
            ".opencode/memories/c.md": "Use tabs.\n",
            ".opencode/plugins/rulesync-hooks.js": "// done.sh\n",
            "opencode.jsonc": {"instructions": [".opencode/memories/c.md", "mine.md"]},
        }
    )
    imports(ws)

    assert kit.pinned in ws.read(".openpackage/outfit.lock")
    assert "Old." in ws.read(".claude/skills/lint/SKILL.md")
    assert not ws.has(".opencode/skills") and not ws.has(".openpackage/skills")
    assert ws.read("CLAUDE.md").count("Be brief.") == 1 and "Added by hand." in ws.read("CLAUDE.md")
    agents = ws.read("AGENTS.md")
    assert agents.count("Be brief.") == agents.count("Use tabs.") == 1 and "rules[1]" not in agents
    assert ws.read_json("opencode.jsonc")["instructions"] == ["mine.md"]
    assert not ws.has(".opencode/memories/c.md")
    assert not ws.has(".opencode/plugins/rulesync-hooks.js")
    assert "done.sh" in ws.read(".claude/settings.json")
    assert "model: opus" in ws.read(".claude/agents/plan-it.md")
    assert ws.has(".claude/commands/ship.md") and not ws.has(".opencode/commands/ship.md")


def test_ruler(ws):
    joined = "\n\n<!-- Source: .ruler/AGENTS.md -->\n\nAlpha\n"
    joined += "\n\n\n<!-- Source: .ruler/b.md -->\n\nBeta\n"
    block = "/.claude/skills\n/.mcp.json\n/CLAUDE.md\n/CLAUDE.md.bak\n/AGENTS.md.bak\n"
    before = ws.write(
        {
            ".ruler/AGENTS.md": "Alpha\n",
            ".ruler/b.md": "Beta\n",
            ".ruler/ruler.toml": 'default_agents = ["claude", "codex", "gemini-cli", "other"]\n'
            '[mcp_servers.db]\ncommand = "db"\n',
            ".ruler/skills/group/lint/SKILL.md": skill("lint"),
            ".claude/skills/lint/SKILL.md": skill("lint"),
            ".mcp.json": {"mcpServers": {"db": {"command": "db", "type": "stdio"}}},
            ".gemini/settings.json": {"contextFileName": "AGENTS.md"},
            "AGENTS.md": joined,
            "CLAUDE.md": joined + "\nGamma\n",
            "CLAUDE.md.bak": "From before.\n",
            ".gitignore": f"out/\n# START Ruler Generated Files\n{block}"
            "# END Ruler Generated Files\n",
        }
    ).snapshot()
    assert "CLAUDE.md.bak" in imports(ws)

    assert ws.read(".openpackage/AGENTS.md") == "Alpha\n\nBeta\n"
    for name in ("AGENTS.md", "CLAUDE.md", "GEMINI.md"):
        assert ws.read(name).count("Beta") == 1 and "Source:" not in ws.read(name)
    assert "Gamma" in ws.read("CLAUDE.md")
    assert "contextFileName" not in ws.read_json(".gemini/settings.json")
    assert ws.read("CLAUDE.md.bak") == "From before.\n"
    assert ws.read(".gitignore").startswith("out/\n/.mcp.json\n/CLAUDE.md.bak\n")
    assert "Ruler" not in ws.read(".gitignore") and "skills/lint" in ws.read(".gitignore")
    assert "mcp_servers.db" in ws.read(".codex/config.toml")

    ws.run("undo")
    assert ws.users_files() == before
