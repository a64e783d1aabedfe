"""BMAD Method: _bmad/, launchers for each IDE, and what earlier installers left behind."""

import csv
import hashlib
import io
import re
import tarfile

import bmad_trees
import pytest
import tomllib
import yaml
from bmad_trees import agent, front
from terminal import DOWN, ENTER, Terminal

VECTORS = [
    ("bmm", "agents", "pm"),
    ("core", "agents", "dev"),
    ("bmm", "workflows", "correct-course"),
    ("bmm", "tasks", "bmad-help"),
    ("core", "tools", "code-review"),
    ("custom", "agents", "fred-commit-poet"),
]
IDES = {
    "claude-code": (".claude/commands/bmad:{m}:{t}:{n}.md", ".claude/skills"),
    "cursor": (".cursor/commands/bmad:{m}:{t}:{n}.md", ".agents/skills"),
    "crush": (".crush/commands/bmad:{m}:{t}:{n}.md", ".agents/skills"),
    "antigravity": (".agent/workflows/bmad-{m}-{t}-{n}.md", ".agent/skills"),
    "codex": ("../home/.codex/prompts/bmad-{m}-{t}-{n}.md", ".agents/skills"),
    "cline": (".clinerules/workflows/bmad-{m}-{t}-{n}.md", ".cline/skills"),
    "roo": (".roo/commands/bmad-{m}-{t}-{n}.md", ".agents/skills"),
    "auggie": (".augment/commands/bmad/{t}/{m}-{n}.md", ".agents/skills"),
    "iflow": (".iflow/commands/bmad/{t}/{m}-{n}.md", ".iflow/skills"),
    "trae": (".trae/rules/bmad-{one}-{m}-{n}.md", ".trae/skills"),
    "github-copilot": (".github/agents/bmd-custom-{m}-{n}.agent.md", ".agents/skills"),
}
PM = ".claude/commands/bmad:bmm:agents:pm.md"
PROMPT = ".codex/prompts/bmad-bmm-agents-pm.md"
POET = {"fred-commit-poet.agent.yaml": agent("fred", "Commit Poet")}
OLD = "Load {project-root}/_bmad/bmm/agents/pm.md\n"


@pytest.fixture
def method(lab):
    return lab.folder("method", bmad_trees.method())


def install(ws, source, *args, ide="claude", **options):
    return ws.run("install", source, "--platforms", ide, *args, **options)


def launcher(ide, m, t, n):
    return IDES[ide][0].format(m=m, t=t, n=n, one=t[:-1]).replace("custom-custom", "custom")


def pointers(ws, path):
    found = re.findall(r"\{project-root\}/([^`]+)", ws.read(path))
    assert found and all(ws.has(pointer) for pointer in found), found
    return found


def header(text):
    return yaml.safe_load(text.split("---\n")[1])


def rows(ws, name):
    return list(csv.DictReader(io.StringIO(ws.read(f"_bmad/_config/{name}.csv"))))


def config(ws, module):
    return yaml.safe_load(ws.read(f"_bmad/{module}/config.yaml"))


def commands(ws):
    return sorted(path.stem for path in (ws / ".claude/commands").iterdir())


def tarball(lab, name, files):
    tree = lab.folder(f"trees/{name}", files)
    with tarfile.open(lab.root / name, "w:gz") as archive:
        archive.add(tree.path, "package")
    return lab.root / name


@pytest.mark.parametrize("ide", IDES)
def test_each_ide_gets_each_name_vector(lab, ws, method, ide):
    poet = lab.folder("poet", POET) / "fred-commit-poet.agent.yaml"
    ws.run("install", method, poet, "--platforms", ide, "-y")
    for m, t, n in VECTORS:
        path = launcher(ide, m, t, n)
        if ide == "github-copilot" and t != "agents":
            assert not ws.has(path)
            continue
        assert pointers(ws, path)[-1].startswith(f"_bmad/{m}/{t}/")
        text = ws.read(path)
        if ide == "trae":
            assert text.startswith("# ") and f"@{n}" in text
        elif ide == "github-copilot":
            assert header(text)["tools"] == ["read", "edit", "search", "execute"]
        else:
            assert set(header(text)) == {"description"} | ({"name"} if t == "agents" else set())
    assert yaml.safe_load(ws.read("_bmad/_config/manifest.yaml"))["ides"] == [ide]
    ws.run("status", "--check")


@pytest.mark.parametrize("ide", IDES)
def test_each_ide_gets_the_skills_and_launchers_to_them(lab, ws, ide):
    install(ws, lab.folder("method", bmad_trees.skills()), "-y", ide=ide)
    folder = IDES[ide][1]
    assert pointers(ws, launcher(ide, "bmm", "agents", "pm")) == [
        f"{folder}/bmad-agent-pm/SKILL.md"
    ]
    assert sorted(path.name for path in (ws / folder).iterdir()) == [
        "bmad-agent-pm",
        "bmad-build",
        "bmad-help",
    ]


def test_artifacts_of_each_generation(lab):
    both = ["bmm:agents:pm", "bmm:tasks:bmad-help", "bmm:workflows:correct-course"]
    both += ["bmm:workflows:make-plan", "core:agents:dev", "core:tools:code-review"]
    for name, files, expected in [
        ("alpha", bmad_trees.alpha(), both),
        ("stable", bmad_trees.method(), [*both, "bmm:tasks:quiet", "bmm:workflows:edit-plan"]),
        (
            "skills",
            bmad_trees.skills(),
            ["bmm:agents:pm", "bmm:workflows:build", "core:workflows:help"],
        ),
    ]:
        ws = lab.workspace(name)
        install(ws, tarball(lab, f"{name}.tgz", files))
        assert commands(ws) == sorted(f"bmad:{each}" for each in expected)


def test_the_bmad_folder(ws, method):
    install(ws, method)
    assert config(ws, "bmm") == {
        "user_name": "Friend",
        "output_folder": "{project-root}/out",
        "project_name": "project",
        "level": "fair",
        "plans": "{project-root}/out/plans",
        "strict": False,
        "engines": ["steam"],
    }
    assert ws.has("out/plans") and ws.read("_bmad/_memory/pm-sidecar/notes.md") == "Nothing yet.\n"
    for absent in [
        "bmm/module.yaml",
        "core/_module-installer",
        "bmm/agents/pm/pm-sidecar",
        "extra",
    ]:
        assert not ws.has(f"_bmad/{absent}")
    pm = rows(ws, "agent-manifest")[1]
    assert (pm["title"], pm["role"]) == ("Lead: of products", "Plans <big> & small")
    assert pm["path"] == "_bmad/bmm/agents/pm/pm.md"
    assert rows(ws, "tool-manifest")[0]["description"] == "Looks & tells"
    assert [(row["command"], row["agent-command"]) for row in rows(ws, "bmad-help")] == [
        ("bmad:bmm:workflows:correct-course", ""),
        ("bmad:bmm:workflows:make-plan", "bmad:bmm:agents:pm"),
    ]
    listed = {row["path"]: row["hash"] for row in rows(ws, "files-manifest")}
    assert "bmm/agents/pm/pm.md" in listed
    for path, digest in listed.items():
        assert hashlib.sha256((ws / "_bmad" / path).read_bytes()).hexdigest() == digest
    assert pointers(ws, ".claude/commands/bmad:bmm:workflows:correct-course.md") == [
        "_bmad/core/tasks/workflow.xml",
        "_bmad/bmm/workflows/fix/workflow.yaml",
    ]
    plan = ws.read(".claude/commands/bmad:bmm:workflows:make-plan.md")
    assert header(plan) == {"description": 'Plans: "well"'}


def test_the_bmad_folder_of_skills(lab, ws):
    source = lab.folder("method", bmad_trees.skills())
    output = install(ws, source, "--set", "user_name=Ada", env={"PATH": "/nowhere"}).output
    assert "uv" in output
    team = tomllib.loads(ws.read("_bmad/config.toml"))
    assert team["core"] == {"output_folder": "{project-root}/out"}
    assert team["modules"]["bmm"]["strict"] is False
    assert team["agents"] == {"bmad-agent-pm": {"module": "bmm", "team": "bmm", "name": "Pat"}}
    assert tomllib.loads(ws.read("_bmad/config.user.toml")) == {"core": {"user_name": "Ada"}}
    assert [path.name for path in (ws / "_bmad/scripts").iterdir()] == ["render_skill.py"]
    assert ws.read("_bmad/custom/.gitignore") == "*.user.toml\n"
    assert len(rows(ws, "skill-manifest")) == 3 and len(rows(ws, "bmad-help")) == 1
    assert ws.snapshot()[".claude/skills/bmad-build/run.sh"][1]
    assert not ws.has(".claude/skills/bmad-build/__pycache__") and not ws.has("_bmad/bmm/ship")
    ws.run("install", source, "--set", "shims=true")
    assert ws.has(".claude/skills/bmad-old/SKILL.md")


def test_an_agent_is_compiled_and_customized(ws, method):
    install(ws, method)
    text = ws.read("_bmad/bmm/agents/pm/pm.md")
    assert header(text) == {"name": "pm", "description": "Lead: of products"}
    assert re.findall(r'<step n="(\d+)">(\w+)', text) == [
        ("3", "Read"),
        ("4", "Wash"),
        ("5", "Dry"),
        ("6", "Menu"),
        ("7", "Halt"),
    ]
    for part in ["_bmad/bmm/config.yaml", "for workflows", "&lt;big&gt; &amp;", "<b>hello</b>"]:
        assert part in text
    assert "for actions" not in text and "<extract>" not in text
    assert re.findall(r'<item cmd="(\w+)', text) == ["MH", "CH", "CC", "DA"]

    customize = {
        "agent": {"metadata": {"name": "Robin", "title": ""}},
        "persona": {"role": "Juggler"},
        "memories": "Likes tea",
        "critical_actions": [{"Note": "be early"}],
        "prompts": [{"id": "hello", "content": "Wave"}],
        "menu": [{"trigger": "HI", "action": "#hello", "description": "Greet"}],
    }
    ws.write({"_bmad/_config/agents/bmm-pm.customize.yaml": yaml.safe_dump(customize)})
    ws.run("install")
    text = ws.read("_bmad/bmm/agents/pm/pm.md")
    for part in ['name="Robin" title="Lead', "Juggler", "Likes tea", "Wave", "for actions"]:
        assert part in text
    assert '<step n="6">Note: be early</step>' in text
    assert "Be brief" not in text and "<b>hello" not in text
    ws.write({"_bmad/_config/agents/bmm-pm.customize.yaml": "menu: [\n"})
    assert "bmm-pm.customize.yaml:" in ws.refuses("install")


def test_modules_and_answers_are_recorded(ws, method):
    sets = ["output_folder=made", "strict=yes", "engines=wind,steam", 'user_name=A: "b" #c']
    install(ws, method, "--modules", "bmm", "extra", *(f"--set={each}" for each in sets))
    values = config(ws, "bmm")
    assert (values["plans"], values["strict"]) == ("{project-root}/made/plans", True)
    assert (values["engines"], values["user_name"]) == (["wind", "steam"], 'A: "b" #c')
    ws.run("install", "bmad-method", "--set", "level=great")
    assert config(ws, "bmm") == values | {"level": "great"} and ws.has("_bmad/extra")
    ws.run("install", "bmad-method", "--modules", "extra")
    assert not ws.has("_bmad/bmm") and not ws.has(PM)


@pytest.mark.parametrize(
    ("args", "message"),
    [
        (["--modules", "nope"], "core, bmm, extra"),
        (["--set", "level=poor"], "fair, great"),
        (["--set", "levl=fair"], "level"),
        (["-g"], "without -g"),
    ],
)
def test_bad_choices(ws, method, args, message):
    assert message in ws.refuses("install", method, "--platforms", "claude", *args)


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"src/bmm/workflows/a/workflow.md": front("../../up", "Up")}, "cannot be part"),
        ({"src/bmm/workflows/a/workflow.md": front("a:b", "Colon")}, "cannot be part"),
        ({"src/bmm/workflows/a/workflow.md": front("Make-Plan", "Twin")}, "would both be"),
        ({"src/extra/module.yaml": "code: ../x\n"}, "cannot be part"),
        ({"src/bmm/module.yaml": "code: bmm\nx: [\n"}, "module.yaml:"),
    ],
)
def test_bad_trees(ws, method, files, message):
    assert message in ws.refuses("install", method.write(files), "--platforms", "claude")


def test_what_is_wrong_inside_bmad_is_only_reported(lab, ws, method):
    method.write(
        {
            "src/bmm/agents/bad.agent.yaml": "agent: [\n",
            "src/bmm/agents/many.agent.yaml": agent("many", "Many", "    - multi: A or B\n"),
            "src/bmm/data/a.md": "See {project-root}/_bmad/bmm/data/gone.md.\n",
        }
    )
    output = install(ws, method, "--set", "plans=../outside").output
    for part in ["bad.agent.yaml", "multi", "_bmad/bmm/data/gone.md", "../outside"]:
        assert part in output
    assert ws.has(PM) and not (lab.root / "outside").exists()


def test_repeats_and_clones_change_nothing(lab, ws):
    ws.write({"CLAUDE.md": "Hello\n"})
    install(ws, tarball(lab, "bmad.tgz", bmad_trees.method()))
    ws.commit()
    before = ws.snapshot()
    assert ws.json("install")["data"]["changed"] is False and ws.snapshot() == before
    assert ":" not in ws.git("ls-files")
    clone = ws.clone("elsewhere")
    clone.run("install", "--frozen")
    assert clone.git("status", "--porcelain") == "" and clone.read(PM) == ws.read(PM)
    clone.run("status", "--check")


def test_dashes_on_request(ws, method):
    install(ws, method)
    ws.run("install", "bmad-method", "--naming", "dash")
    assert "bmad-bmm-agents-pm" in commands(ws) and ":" not in "".join(commands(ws))
    assert not ws.has(".gitignore")
    assert rows(ws, "bmad-help")[0]["command"] == "bmad-bmm-workflows-correct-course"


def test_dashes_where_the_file_system_refuses_colons(lab, ws, method):
    shim = lab.folder("shim", {"shim.c": bmad_trees.NO_COLONS})
    built = lab.spawn(["cc", "-shared", "-fPIC", "-o", "shim.so", "shim.c"], shim.path)
    assert built.returncode == 0, built.stderr
    install(ws, method, env={"LD_PRELOAD": str(shim / "shim.so")})
    assert "bmad-bmm-agents-pm" in commands(ws) and ":" not in "".join(commands(ws))


def test_other_tools_get_launchers_as_skills(ws, method):
    ws.write({".clinerules": "One file.\n"})
    ws.run("install", method, "--platforms", "opencode", "cline")
    entries = list(ws.path.glob(".*/skills/bmad-bmm-agents-pm/SKILL.md"))
    assert len(entries) == 2 and ws.read(".clinerules") == "One file.\n"
    assert header(entries[0].read_text())["name"] == "bmad-bmm-agents-pm"


@pytest.mark.parametrize("keep_state", [True, False])
def test_update_merges_edits_and_undo_reverses_it(lab, ws, method, keep_state):
    plan = "bmm/workflows/plan/workflow.md"
    method.commit()
    install(ws, method.url)
    edit = ws.read(f"_bmad/{plan}").replace("One", "Mine")
    ws.write({f"_bmad/{plan}": edit, "_bmad/_memory/pm-sidecar/notes.md": "Learnt.\n"})
    theirs = method.read(f"src/{plan}").replace("Three", "New")
    method.commit({f"src/{plan}": theirs, "src/bmm/tasks/quiet.xml": None})
    if not keep_state:
        lab.spawn(["rm", "-r", ".openpackage/.state"], ws.path)
    before = ws.snapshot()
    ws.run("update")
    assert ws.read(f"_bmad/{plan}") == edit.replace("Three", "New")
    assert "bmad:bmm:tasks:quiet" not in commands(ws)
    assert ws.read("_bmad/_memory/pm-sidecar/notes.md") == "Learnt.\n"
    ws.run("undo")
    assert ws.snapshot() == before


def test_another_release_takes_the_place_of_the_first(lab, ws):
    install(ws, tarball(lab, "old.tgz", bmad_trees.method()), "--set", "level=great")
    ws.run("install", tarball(lab, "new.tgz", bmad_trees.skills()))
    assert pointers(ws, PM) == [".claude/skills/bmad-agent-pm/SKILL.md"]
    assert config(ws, "bmm")["level"] == "great" and not ws.has("_bmad/bmm/workflows")


def test_uninstall_leaves_only_what_is_the_users(ws, method):
    install(ws, method)
    ws.run("uninstall", "agents/bmm/pm")
    assert not ws.has(PM) and "bmad:core:agents:dev" in commands(ws)
    ws.run("uninstall", "bmad-method")
    assert sorted(path for path, content in ws.users_files().items() if content) == [
        "_bmad/_config/agents/bmm-pm.customize.yaml",
        "_bmad/_config/agents/core-dev.customize.yaml",
        "_bmad/_memory/pm-sidecar/notes.md",
    ]
    assert ws.has("out/plans") and not ws.has(".claude")


def test_a_lone_module_needs_core_and_joins_its_manifests(lab, ws, method):
    files = {"module.yaml": "code: art\n", "agents/muse.agent.yaml": agent("muse", "Muse")}
    module = lab.folder("art", files)
    assert "needs BMAD's core" in ws.refuses("install", module, "--platforms", "claude")
    install(ws, method, "--set", "user_name=Ada")
    install(ws, module)
    assert config(ws, "art")["user_name"] == "Ada" and "bmad:art:agents:muse" in commands(ws)
    assert "muse" in [row["name"] for row in rows(ws, "agent-manifest")]
    ws.run("install", "bmad-method", "--set", "user_name=Bo")
    assert config(ws, "art")["user_name"] == "Bo"
    assert "needs BMAD's core" in ws.refuses("uninstall", "bmad-method")
    ws.run("uninstall", "bmad-art")
    assert "muse" not in [row["name"] for row in rows(ws, "agent-manifest")]
    ws.run("status", "--check")


def test_a_lone_module_joins_a_bmad_that_outfit_did_not_install(lab, ws):
    ws.write(bmad_trees.installed({"core/config.yaml": "user_name: Ada\n", "config.toml": ""}))
    ws.write({".claude/commands/bmad-agent-bmm-pm.md": OLD})
    ws.write({"_bmad/_config/agent-manifest.csv": "name,module\npm,bmm\n"})
    before = ws.users_files()
    files = {
        "src/module.yaml": "code: art\nhue: {prompt: Hue, default: red}\n",
        "src/bmad-paint/SKILL.md": front("bmad-paint", "Paints"),
    }
    install(ws, lab.folder("art", files))
    assert config(ws, "art") == {"user_name": "Ada", "hue": "red"}
    assert tomllib.loads(ws.read("_bmad/config.toml")) == {"modules": {"art": {"hue": "red"}}}
    ws.run("uninstall", "bmad-art")
    assert ws.users_files() == before


def test_a_custom_agent_stands_alone(ws):
    ws.write(POET | {"fred-commit-poet-sidecar/verse.md": "Roses\n", "bad.agent.yaml": "a: 1\n"})
    install(ws, "./fred-commit-poet.agent.yaml")
    path = ".claude/commands/bmad:custom:agents:fred-commit-poet.md"
    assert "Wash your hands" in ws.read(pointers(ws, path)[0])
    assert ws.has("_bmad/_memory/fred-commit-poet-sidecar/verse.md")
    assert "bad.agent.yaml" in ws.refuses("install", "./bad.agent.yaml")


def test_a_check_with_a_remote_bmad_and_a_local_agent(lab, ws):
    ws.write(POET)
    install(ws, tarball(lab, "bmad.tgz", bmad_trees.method()), "--naming", "dash")
    install(ws, "./fred-commit-poet.agent.yaml")
    assert "bmad-custom-agents-fred-commit-poet" in commands(ws)
    ws.commit()
    ws.clone("elsewhere").run("status", "--check")


def test_an_installed_bmad_gets_launchers_only(lab, ws):
    files = {"bmm/agents/pm.md": '<agent name="Pat" title="Lead">', "bmm/agents/notes.md": "No\n"}
    ws.write(bmad_trees.installed(files))
    before = ws.users_files()
    install(ws, "./_bmad")
    assert commands(ws) == ["bmad:bmm:agents:pm"] and pointers(ws, PM)
    other = lab.workspace("other")
    install(other, ws / "_bmad")
    assert pointers(other, PM)
    ws.run("uninstall", "bmad")
    assert ws.users_files() == before


def test_installed_skills_get_launchers_only(ws):
    listing = {"_config/skill-manifest.csv": "canonicalId,module\nbmad-build,bmm\n", "bmm/a": ""}
    ws.write(bmad_trees.installed(listing))
    ws.write({".agents/skills/bmad-build/SKILL.md": front("bmad-build", "Builds")})
    install(ws, "./_bmad")
    path = ".claude/commands/bmad:bmm:workflows:build.md"
    assert pointers(ws, path) == [".agents/skills/bmad-build/SKILL.md"]


def test_an_earlier_install_is_taken_over(ws, method):
    ws.write(bmad_trees.installed(dict.fromkeys(["bmm/gone/a.md", "bmm/b.md", "cis/c.md"], "old")))
    agents = "name,module,path\npm,bmm,_bmad/bmm/agents/pm/pm.md\n"
    ws.write({"_bmad/_config/agent-manifest.csv": agents, "_bmad/bmm/agents/pm/pm.md": "old"})
    ws.write({"_bmad/bmm/b.md": "edited\n", "_bmad/bmm/config.yaml": "level: great\nmine: 1\n"})
    before = ws.snapshot()
    assert ws.json("installers", "detect", "bmad")["data"]["alreadyInstalled"]
    assert "6.0.1" in install(ws, method).output
    assert "<agent" in ws.read("_bmad/bmm/agents/pm/pm.md") and not ws.has("_bmad/bmm/gone")
    assert ws.read("_bmad/bmm/b.md") == "edited\n" and ws.has("_bmad/cis/c.md")
    assert (config(ws, "bmm")["level"], config(ws, "bmm")["mine"]) == ("great", 1)
    ws.run("undo")
    assert ws.users_files() == before


def test_old_layouts_are_cleared_and_the_users_files_are_not(lab, ws, method):
    old = [
        *(f".{ide}/commands/bmad/bmm/agents/pm.md" for ide in ["claude", "cursor", "crush"]),
        ".cursor/rules/bmad/bmm/agents/pm.mdc",
        ".cursor/rules/bmad/index.mdc",
        ".agent/workflows/bmad/bmad-bmm-agents-pm.md",
        *(
            f".roo/commands/bmad{name}.md"
            for name in [":bmm:pm", "_bmm_pm", "-bmm-pm", "-agent-bmm-pm", "-dev", "-agent-dev"]
        ),
        ".roo/commands/bmad-bmm-agent-pm.md",
        ".roo/commands/bmad-bmm-workflows-README.md",
        ".roo/commands/bmad-bmm-retired.md",
        ".github/prompts/bmad-pm.prompt.md",
        ".github/chatmodes/bmad-agent-bmm-pm.chatmode.md",
    ]
    mine = {
        ".roo/commands/bmad-mine.md": OLD,
        ".roo/commands/bmadness.md": OLD,
        ".roo/commands/bmad-bmm-make-plan.md": "My own way to plan.\n",
        ".crush/commands/bmad/bmm/agents/mine.md": OLD,
    }
    ws.write(dict.fromkeys([*old, ".roo/commands/bmad-bmm-agents-pm.md"], OLD) | mine)
    ws.write({"_bmad/_config/workflow-manifest.csv": 'name,module\r\n"retired","bmm"\r\n'})
    target = lab.folder("linked", {"bmm/agents/pm.md": OLD})
    (ws / ".roo/commands/bmad").symlink_to(target.path)
    before = ws.users_files()
    assert "older layout" in str(ws.json("installers", "detect", "bmad")["data"]["notes"])

    ides = "claude,cursor,crush,antigravity,roo,copilot"
    assert "bmad-mine.md" in install(ws, method, "-v", ide=ides).output
    assert [path for path in old if ws.has(path)] == []
    assert not ws.has(".claude/commands/bmad") and not ws.has(".cursor/rules/bmad")
    assert {path: ws.read(path) for path in mine} == mine and target.has("bmm/agents/pm.md")
    assert pointers(ws, ".roo/commands/bmad-bmm-agents-pm.md")
    ws.run("undo")
    assert ws.users_files() == before


@pytest.mark.parametrize("command", [["install"], ["update"], ["uninstall", "bmad-method"]])
def test_every_verb_clears_old_layouts(ws, method, command):
    install(ws, method)
    ws.run("install")
    ws.write({".claude/commands/bmad-agent-bmm-pm.md": OLD})
    ws.run(*command)
    assert not ws.has(".claude/commands/bmad-agent-bmm-pm.md")


def test_withdrawn_skills_are_cleared(lab, ws):
    ws.write({f".claude/skills/{name}/SKILL.md": OLD for name in ["bmad-init", "bmad-mine"]})
    install(ws, lab.folder("method", bmad_trees.skills()))
    assert not ws.has(".claude/skills/bmad-init") and ws.has(".claude/skills/bmad-mine")


def test_codex_prompts_need_a_yes_on_this_machine(lab, ws, method):
    assert PROMPT in install(ws, method, "--dry-run", "-v", ide="codex").output
    assert "-y" in install(ws, method, ide="codex").output
    assert pointers(ws, ".agents/skills/bmad-bmm-agents-pm/SKILL.md")
    ws.run("install")
    ws.run("status", "--check")
    assert not lab.home.has(".codex")
    ws.run("install", "-y")
    assert lab.home.has(PROMPT)
    for record in ["outfit.lock", "outfit.receipt"]:
        assert "prompts" not in ws.read(f".openpackage/{record}")
    ws.run("undo")
    assert not lab.home.has(".codex")
    ws.run("install", "-y")
    lab.home.write({PROMPT: None})
    ws.run("status", "--check")
    ws.run("install")
    assert lab.home.has(PROMPT)


def test_codex_prompts_go_with_their_last_owner(lab, ws, method):
    other = lab.workspace("other")
    install(ws, method, "-y", ide="codex")
    install(other, lab.folder("newer", bmad_trees.skills()), "-y", ide="codex")
    assert "_bmad/bmm/agents" in lab.home.read(PROMPT)
    ws.run("uninstall", "bmad-method")
    assert ".agents/skills/bmad-agent-pm" in lab.home.read(PROMPT)
    assert not lab.home.has(".codex/prompts/bmad-core-agents-dev.md")
    other.run("uninstall", "bmad-method")
    assert not lab.home.has(".codex")


def test_codex_home_and_the_users_prompts(lab, ws, method):
    files = {"prompts/bmad-core-agents-dev.md": "Mine\n", "prompts/bmad-bmm-pm.md": OLD}
    home = lab.folder("codex", files)
    env = {"CODEX_HOME": str(home)}
    install(ws, method, "-y", ide="codex", env=env)
    home.write({"prompts/bmad-bmm-agents-pm.md": "Edited\n"})
    ws.run("uninstall", "bmad-method", env=env)
    assert {path.name: path.read_text() for path in (home / "prompts").iterdir()} == {
        "bmad-core-agents-dev.md": "Mine\n",
        "bmad-bmm-agents-pm.md": "Edited\n",
    }
    assert not lab.home.has(".codex")


def test_questions_on_a_terminal(lab, ws, method):
    terminal = Terminal(ws, "install", method, "--platforms", "codex", "--set", "engines=wind")
    for question, keys in [
        ("Which modules", ""),
        ("Your name?", "Ada"),
        ("Where to?", "made"),
        ("The project?", ""),
        ("How good are you?", DOWN),
        ("made/plans", ""),
        ("Strict?", "y"),
        ("outside the project?", "y"),
    ]:
        terminal.expect(question).type(keys + ENTER)
    assert terminal.finish() == 0
    assert config(ws, "bmm") == {
        "user_name": "Ada",
        "output_folder": "{project-root}/made",
        "project_name": "project",
        "level": "great",
        "plans": "{project-root}/made/plans",
        "strict": True,
        "engines": ["wind"],
    }
    assert lab.home.has(PROMPT)


def test_a_no_to_codex_prompts_is_remembered(lab, ws, method):
    install(ws, method, ide="codex")
    assert Terminal(ws, "install").expect("outside the project?").type("n" + ENTER).finish() == 0
    assert Terminal(ws, "install").expect("up to date").finish() == 0
    assert not lab.home.has(".codex")


def test_a_remote_skill_with_hooks_needs_consent(lab, ws):
    hooks = "hooks: {Stop: [{hooks: [{type: command, command: make noise}]}]}\n"
    files = {"src/core-skills/bmad-loud/SKILL.md": front("bmad-loud", "Shouts", hooks)}
    source = tarball(lab, "bmad.tgz", bmad_trees.skills() | files)
    assert "make noise" in ws.refuses("install", source, "--platforms", "claude")
    install(ws, source, "--no-exec")
    assert ws.has(PM) and not ws.has(".claude/skills/bmad-loud")


def test_audit_reads_bmad(ws, method):
    method.write({"src/bmm/data/a.md": "Plain\U000e0041\U000e0042\U000e0043\U000e0044 text\n"})
    assert "src/bmm/data/a.md" in ws.run("audit", method, status=1).output
