"""Installer plugins as executables. tests/unit/test-library.c has them in the host's process."""

import ctypes
import json
import os
import signal
import subprocess
import sys

import pytest
from harness import OUTFIT
from plugins import AUDITORS, Plugins, attributes, spans_in

SKILLS = ".suaveplan/skills"
WRITE = {"op": "write", "path": "notes/hello.md", "content": "Hello.\n"}
FAILURE = "fail('MINE.BROKEN', 'it broke')"


@pytest.fixture
def plugins(lab):
    return Plugins(lab)


@pytest.fixture(params=AUDITORS)
def auditor(request, lab):
    lab.env["PATH"] = f"{AUDITORS[request.param]}:{lab.env['PATH']}"


def has_landlock():
    create_ruleset, ask_version = 444, 1
    return (
        sys.platform == "linux" and ctypes.CDLL(None).syscall(create_ruleset, 0, 0, ask_version) > 0
    )


def test_auditor_on_a_fresh_target(ws, auditor):
    found = ws.json("installers", "detect", "auditor")["data"]
    assert found == {"alreadyInstalled": False, "notes": ["fresh target"]}
    assert "already installed" not in ws.run("installers", "run", "auditor").output
    assert ws.snapshot(skip=()) == {}


def test_auditor_on_a_used_target(lab, ws, auditor):
    ws.write({f"{SKILLS}/index.json": "{}", f"{SKILLS}/b/": "", f"{SKILLS}/a.md": ""})
    assert ws.json("installers", "detect", "auditor")["data"] == {
        "alreadyInstalled": True,
        "conflicts": ["a.md", "b"],
        "notes": ["3 entries already present"],
    }
    output = ws.run("installers", "run", "auditor", "--trace", lab.root / "trace").output
    assert "auditor is already installed" in output
    assert "conflict: a.md" in output
    spans = spans_in((lab.root / "trace").read_text())
    assert spans[0]["name"] == "installer.detect"
    assert attributes(spans[0]) == {
        "plugin.id": "auditor",
        "plugin.version": "0.1.0",
        "dry_run": False,
    }


@pytest.mark.parametrize("action", ["detect", "run"])
def test_a_detect_error_is_unchanged(ws, auditor, action):
    ws.write({SKILLS: "not a folder"})
    error = ws.json("installers", action, "auditor", status=1)["error"]
    assert error == {"code": "AUDITOR.UNREADABLE", "message": f"cannot list {SKILLS}"}


def test_stages_run_in_order_with_what_they_may_know(ws, plugins):
    echo = "print(stage, json.dumps(request), file=sys.stderr)"
    plugins.add(
        "p",
        detect=f"{echo}; reply({{'notes': ['seen']}})",
        prompts=f"{echo}; reply([{{'name': 'who'}}])",
        plan=f"{echo}; reply([{WRITE}])",
        apply=f"{echo}; reply({{'found': os.path.exists('notes/hello.md')}})",
    )
    result = ws.run("installers", "run", "p", "--set", "who=a=b", "--json")
    context = {"cwd": str(ws), "dryRun": False}
    detected = context | {"detect": {"notes": ["seen"]}}
    answered = detected | {"answers": {"who": "a=b"}}
    assert result.stderr.splitlines() == [
        f"detect {json.dumps(context)}",
        "p: seen",
        f"prompts {json.dumps(detected)}",
        f"plan {json.dumps(answered)}",
        f"apply {json.dumps(answered)}",
    ]
    assert json.loads(result.stdout)["data"]["handle"] == {"found": True}


@pytest.mark.parametrize("stages", [{}, {"detect": "reply(None)"}])
def test_later_stages_always_get_an_object(ws, plugins, stages):
    plugins.add("p", apply="reply(request['detect'])", **stages)
    assert ws.json("installers", "detect", "p")["data"] == {}
    assert ws.json("installers", "run", "p")["data"]["handle"] == {}


@pytest.mark.parametrize("stage", ["prompts", "plan", "apply"])
def test_a_later_failure_is_wrapped_and_changes_nothing(ws, plugins, stage):
    plugins.add("p", **{"plan": [WRITE], stage: FAILURE})
    error = ws.json("installers", "run", "p", status=1)["error"]
    assert error["code"] == "INSTALLER.PLAN_FAILED"
    assert "MINE.BROKEN" in str(error["cause"])
    assert error["message"].startswith("it broke")
    assert ws.snapshot(skip=()) == {}


@pytest.mark.skipif(not has_landlock(), reason="this kernel has no Landlock")
@pytest.mark.parametrize(
    "attempt",
    [
        "open('new', 'w')",
        "open('mine', 'a')",
        "os.remove('mine')",
        "os.mkdir(os.environ['HOME'] + '/x')",
    ],
)
def test_detect_cannot_write(ws, plugins, attempt):
    ws.write({"mine": "Mine.\n"})
    plugins.add("p", detect=f"{attempt}; reply({{}})")
    assert "Permission denied" in ws.refuses("installers", "detect", "p")


def test_detect_can_be_an_ordinary_shell_script(ws, plugins):
    script = """#!/bin/sh -e
    [ "$1" = describe ] && exec echo '{"id": "sh", "version": "1", "stages": ["detect"]}'
    copy=$(mktemp)
    cat /dev/stdin >"$copy" 2>/dev/null
    grep -q dryRun "$copy" && echo '{"notes": ["read it"]}'
    rm "$copy"
    """
    plugins.folder.write({"outfit-installer-sh": script})
    assert ws.json("installers", "detect", "sh")["data"] == {"notes": ["read it"]}


@pytest.mark.parametrize(
    ("code", "message"),
    [
        ("print('hello')", "not JSON"),
        ("pass", "no reply"),
        ("reply([1])", "must be"),
        ("reply({'notes': [1]})", "must be"),
        ("reply({'alreadyInstalled': 'yes'})", "must be"),
        ("sys.exit(3)", "status 3"),
        ("os.kill(os.getpid(), 9)", "status 137"),
    ],
)
def test_garbage_gets_a_clear_error(ws, plugins, code, message):
    plugins.add("p", detect=code)
    error = ws.json("installers", "detect", "p", status=1)["error"]
    assert error["code"] == "INSTALLER.BAD_PLUGIN"
    assert "p detect" in error["message"]
    assert message in error["message"]


def test_a_hang_is_stopped(ws, plugins):
    plugins.add("p", plan="signal.signal(signal.SIGTERM, signal.SIG_IGN); signal.pause()")
    output = ws.refuses("installers", "run", "p", env={"OUTFIT_PLUGIN_TIMEOUT": "2"})
    assert "no reply within 2 s" in output


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux ties a child to its parent")
def test_a_plugin_does_not_outlive_ctrl_c(lab, ws, plugins):
    os.mkfifo(lab.root / "alive")
    plugins.add(
        "p",
        plan=f"pipe = open('{lab.root}/alive', 'w', 1); time.sleep(20); print(file=pipe)",
    )
    argv = [OUTFIT, "installers", "run", "p"]
    with (
        subprocess.Popen(argv, cwd=ws.path, env=lab.env) as process,
        open(lab.root / "alive") as pipe,
    ):
        process.send_signal(signal.SIGINT)
        assert pipe.read() == ""


def test_list_shows_each_installer_and_survives_a_broken_one(ws, plugins):
    plugins.add("good", detect={"alreadyInstalled": True})
    plugins.add("bad", detect=FAILURE)
    plugins.folder.write({"outfit-installer-liar": '#!/bin/sh\necho \'{"id": "good"}\'\n'})
    plugins.folder.write({"outfit-installer-packages": "#!/bin/sh\nexit 1\n"})
    found = {entry["id"]: entry for entry in ws.json("installers", "list")["data"]["installers"]}
    assert found["packages"]["builtIn"]
    assert found["good"]["detect"] == {"alreadyInstalled": True}
    assert found["bad"]["error"] == {"code": "MINE.BROKEN", "message": "it broke"}
    assert found["liar"]["error"]["code"] == "INSTALLER.BAD_PLUGIN"


def test_list_detects_side_by_side(lab, ws, plugins):
    """Each detect waits until it can see the other's scratch file."""
    temporary = lab.folder("tmp")
    meet = f"""
    open(os.environ['TMPDIR'] + '/here-%d' % os.getpid(), 'w')
    while len(glob.glob('{temporary}/**/here-*', recursive=True)) < 2: time.sleep(0.01)
    time.sleep(0.3)
    reply({{}})"""
    for name in ("one", "two"):
        plugins.add(name, detect=meet)
    result = ws.json("installers", "list", env={"TMPDIR": str(temporary)})
    assert result["warnings"] == []


@pytest.mark.parametrize("way", ["inside", "relative", "linked", "subfolder", "global"])
def test_a_plugin_never_comes_from_the_workspace(lab, ws, plugins, way):
    plugins.add("p", detect={})
    program = plugins.folder / "outfit-installer-p"
    ws.write({"bin/outfit-installer-p": program.read_bytes(), ".git/": "", "sub/": ""})
    program.unlink()
    if way == "linked":
        program.symlink_to(ws / "bin/outfit-installer-p")
    else:
        lab.env["PATH"] += ":bin" if way == "relative" else f":{ws}/bin"
    scope = ["-g"] if way == "global" else []
    result = ws.json(
        "installers", "detect", "p", *scope, status=1, cwd="sub" if way == "subfolder" else "."
    )
    assert result["error"]["code"] == "NOT_FOUND"


def test_every_operation_with_dry_run_undo_and_uninstall(lab, ws, plugins):
    assets = lab.folder("assets", {"run.sh": "#!/bin/sh\n", "deep/a.txt": "A\n"})
    ws.write({"AGENTS.md": "Mine.\n", "c.json": '{\n  "list": [1]\n}\n', "old/x.md": "Old.\n"})
    plan = [
        WRITE,
        {"op": "write", "path": "b.bin", "base64": "AP/+DQo=", "executable": True},
        {"op": "copy", "from": str(assets), "path": "tools"},
        {"op": "merge", "path": "c.json", "value": {"a": {"b": 1, "c": [2]}}},
        {"op": "merge", "path": "c.toml", "key": ["servers", "x"], "value": {"port": 1}},
        {"op": "append", "path": "c.json", "key": ["list"], "value": 2},
        {"op": "section", "path": "AGENTS.md", "content": "Ours."},
        {"op": "remove", "path": "old/x.md"},
    ]
    plugins.add("p", plan=plan, apply="assert not request['dryRun']")
    before = ws.snapshot(skip=())
    assert "notes/hello.md" in ws.run("installers", "run", "p", "--dry-run").stdout
    assert ws.snapshot(skip=()) == before

    ws.run("installers", "run", "p")
    after = ws.snapshot()
    assert after["b.bin"] == (b"\x00\xff\xfe\r\n", True)
    assert after["tools/run.sh"] == (b"#!/bin/sh\n", True)
    assert ws.read("tools/deep/a.txt") == "A\n"
    assert ws.read_json("c.json") == {"list": [1, 2], "a": {"b": 1, "c": [2]}}
    assert "port = 1" in ws.read("c.toml")
    assert ws.read("AGENTS.md").startswith("Mine.\n") and "Ours." in ws.read("AGENTS.md")
    assert "old/x.md" not in after
    assert "installer:p" in ws.read(".openpackage/outfit.receipt")
    assert "no files to change" in ws.run("installers", "run", "p").stdout
    ws.run("undo")
    assert ws.snapshot(skip=()) == before

    ws.run("installers", "run", "p")
    ws.run("uninstall", "p")
    left = {name: found for name, found in ws.users_files().items() if not name.startswith("old")}
    assert left == {name: before[name] for name in ("AGENTS.md", "c.json")}


def test_a_second_run_drops_what_is_left_out_and_keeps_edits(ws, plugins):
    plugins.add("p", plan=[WRITE, WRITE | {"path": "dropped.md"}])
    ws.run("installers", "run", "p")
    ws.write({WRITE["path"]: "Edited.\n"})
    plugins.add("p", plan=[WRITE])
    ws.run("installers", "run", "p")
    assert not ws.has("dropped.md")
    assert ws.read(WRITE["path"]) == "Edited.\n"


def test_a_users_file_stays_unless_forced(ws, plugins):
    ws.write({WRITE["path"]: "Mine.\n"})
    plugins.add("p", plan=[WRITE])
    assert WRITE["path"] in ws.run("installers", "run", "p", status=None).output
    assert ws.read(WRITE["path"]) == "Mine.\n"
    ws.run("installers", "run", "p", "--force")
    assert ws.read(WRITE["path"]) == WRITE["content"]


def test_plugins_and_packages_leave_each_other_alone(lab, ws, plugins):
    ws.write({".claude/": ""})
    plugins.add("p", plan=[WRITE])
    ws.run("installers", "run", "p")
    ws.run("installers", "run", "packages", lab.package("kit", {"rules/r.md": "Rule.\n"}))
    assert ws.has(WRITE["path"])
    plugins.add("p", plan=[{"op": "remove", "path": ".claude"}])
    assert "belongs to kit" in ws.refuses("installers", "run", "p")


@pytest.mark.parametrize("op", ["write", "section", "remove"])
@pytest.mark.parametrize(
    "path", ["../out/x.md", "{out}/x.md", "link/x.md", ".git/x.md", ".OpenPackage/x.md", "."]
)
def test_a_plan_is_confined(lab, ws, plugins, op, path):
    out = lab.folder("out", {"x.md": "Keep.\n"})
    ws.write({".git/x.md": "Keep.\n"})
    (ws / "link").symlink_to(out)
    plugins.add("p", plan=[WRITE, {"op": op, "path": path.format(out=out), "content": "x"}])
    ws.refuses("installers", "run", "p", "--force")
    assert out.read("x.md") == ws.read(".git/x.md") == "Keep.\n"


def test_copy_does_not_follow_a_projects_link_outside(lab, ws, plugins):
    (ws / "template").symlink_to(lab.folder("out", {"secret": "x"}) / "secret")
    plugins.add("p", plan=[{"op": "copy", "from": "template", "path": "copied"}])
    ws.refuses("installers", "run", "p")


@pytest.mark.parametrize(
    "operation",
    [
        {"op": "chmod", "path": "x"},
        {"op": "write", "content": "x"},
        {"op": "write", "path": "x", "content": 1},
        {"op": "write", "path": "x", "base64": "not base64!"},
        {"op": "merge", "path": "x.md", "value": {}},
        {"op": "append", "path": "x.json", "value": 1},
        {"op": "copy", "path": "x", "from": "absent"},
    ],
)
def test_a_bad_operation_is_named(ws, plugins, operation):
    plugins.add("p", plan=[WRITE, operation])
    assert "p plan, operation 2" in ws.refuses("installers", "run", "p")


def test_apply_may_run_outfit(ws, plugins):
    plugins.add("p", plan=[WRITE], apply=f"sys.exit(os.system('{OUTFIT} undo --list >&2'))")
    assert "installers run p" in ws.run("installers", "run", "p").stderr


PROMPTS = [
    {"name": "who", "message": "Who?", "type": "string", "default": "World"},
    {"name": "loud", "message": "Loud?", "type": "confirm", "default": True},
    {"name": "times", "type": "number", "default": 2},
    {"name": "tone", "type": "select", "choices": ["dry", "warm"], "default": "dry"},
    {"name": "in", "type": "multiselect", "choices": ["a", "b"], "default": ["b"]},
]


def test_answers_have_their_prompts_types(ws, plugins):
    plugins.add("p", prompts=PROMPTS, apply="reply(request['answers'])")
    answers = ws.json("installers", "run", "p", "-y")["data"]["handle"]
    assert answers == {prompt["name"]: prompt["default"] for prompt in PROMPTS}
    given = [f"--set={text}" for text in ("who=1", "loud=No", "times=3", "tone=warm", "in=a,b")]
    answers = ws.json("installers", "run", "p", *given)["data"]["handle"]
    assert answers == {"who": "1", "loud": False, "times": 3, "tone": "warm", "in": ["a", "b"]}


def test_missing_and_wrong_answers(ws, plugins):
    plugins.add("p", prompts=PROMPTS)
    assert "--set who=VALUE" in ws.refuses("installers", "run", "p")
    assert "one of dry, warm" in ws.refuses("installers", "run", "p", "-y", "--set", "tone=x")
    assert "whoo" in ws.run("installers", "run", "p", "-y", "--set", "whoo=x").stderr
    ws.run("installers", "run", "p", "--set", "who", status=2)


def test_what_detect_found_is_shown_before_the_first_prompt(lab, ws, plugins):
    content = "[{'op': 'write', 'path': 'who', 'content': request['answers']['who']}]"
    plugins.add("p", detect={"notes": ["seen"]}, prompts=PROMPTS[:1], plan=f"reply({content})")
    ours, theirs = os.openpty()
    os.write(ours, b"Ada\n")
    streams = {"stdin": theirs, "stdout": theirs, "stderr": theirs}
    argv = [OUTFIT, "installers", "run", "p"]
    subprocess.run(argv, cwd=ws.path, env=lab.env, check=True, timeout=60, **streams)
    os.write(theirs, b"END")
    shown = ""
    while "END" not in shown:
        shown += os.read(ours, 4096).decode()
    os.close(ours)
    os.close(theirs)
    assert shown.index("p: seen") < shown.index("Who?")
    assert ws.read("who") == "Ada"
