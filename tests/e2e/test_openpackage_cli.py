"""Each verb, alias and flag of OpenPackage's command line, run under the name opkg."""

import re
import shlex

import pytest
from harness import OUTFIT, skill
from servers import Registry
from terminal import ENTER, Terminal

MANIFEST = ".openpackage/openpackage.yml"
STYLE = ".claude/rules/style.md"
SOURCE = "../packages/kit/rules/style.md"
STORE = "../home/.openpackage"
KIT = {
    "rules/style.md": "Use tabs.\n",
    "commands/ship.md": "Ship it.\n",
    "agents/judge.md": "---\nname: strict-judge\ndescription: Judges\n---\nJudge.\n",
    "skills/lint/SKILL.md": skill("lint"),
    "root/docs/guide.md": "Guide.\n",
}
MARKET = {
    ".claude-plugin/marketplace.json": {
        "name": "market",
        "plugins": [{"name": name, "source": f"./{name}"} for name in ("one", "two")],
    },
    "one/commands/one.md": "One.\n",
    "two/commands/two.md": "Two.\n",
}

# A row is steps joined by ";", then what must hold afterwards. A step is a command line, or
# "PATH < TEXT" to write a file. "TEXT" is in the last output, "PATH:TEXT" in a file, and "PATH:"
# exists; "!" in front denies it.
INSTALLED = "install KIT;"
EDITED = f"{INSTALLED} {STYLE} < Mine.;"
DIVERGED = f"{EDITED} {SOURCE} < Theirs.;"
TAKEN = f"{STYLE} < Mine.;"
LOCAL = "publish KIT --local;"
REMOTE = "publish KIT --api-key KEY;"
MINE = "new mine --scope project;"
MINE_RULE = ".openpackage/packages/mine/rules/own.md"
OWN = ".claude/rules/own.md"
ROWS = [
    ("-V", "outfit 0."),
    ("--version", "outfit 0."),
    ("-h", "uninstall"),
    ("install -h", "--platforms"),
    ("--cwd ../packages install ./kit --platforms claude", f"../packages/{STYLE}:"),
    # install
    ("install KIT", f"{STYLE}:tabs", "docs/guide.md:Guide", f"{MANIFEST}:kit"),
    (f"{INSTALLED} {SOURCE} < New.; i", f"{STYLE}:New."),
    ("install KIT -g --platforms claude", f"../home/{STYLE}:", f"!{STYLE}:"),
    ("install KIT --global --platforms claude", f"{STORE}/openpackage.yml:kit"),
    ("install KIT --dry-run", STYLE, f"!{STYLE}:"),
    ("install KIT --json", '"success": true'),
    *(
        (f"install KIT {flag} {name}", f".claude/{path}:", "!docs:")
        for flags, name, path in [
            ("-a --agents", "judge", "agents"),
            ("-a", "strict-judge", "agents"),
            ("-s --skills", "lint", "skills/lint"),
            ("-r --rules", "style", "rules"),
            ("-c --commands", "ship", "commands"),
        ]
        for flag in flags.split()
    ),
    ("install ../market --plugins two", ".claude/commands/two.md:", "!.claude/commands/one.md:"),
    ("install KIT --platforms cursor kilocode", ".cursor/rules/style.mdc:", f"!{STYLE}:"),
    ("install KIT --platform=cursor", ".cursor/rules/style.mdc:", f"!{STYLE}:"),
    (f"{TAKEN} install KIT", f"{STYLE}:Mine.", ".claude/rules/kit-style.md:tabs"),
    (f"{TAKEN} install KIT --force", f"{STYLE}:tabs"),
    (f"{TAKEN} install KIT --conflicts overwrite", f"{STYLE}:tabs"),
    (f"{TAKEN} install KIT --conflicts skip", f"{STYLE}:Mine.", "!.claude/rules/kit-style.md:"),
    (f"{TAKEN} install KIT --conflicts ask -y", f"{STYLE}:tabs"),
    (f"{TAKEN} install KIT --conflicts namespace", ".claude/rules/kit-style.md:"),
    (f"{TAKEN} install KIT --conflicts keep-both", ".claude/rules/kit-style.md:"),
    ("install KIT -n", ".claude/skills/kit-lint/SKILL.md:kit-lint", "docs/guide.md:"),
    ("install KIT --namespace my; install", ".claude/rules/my-style.md:", f"!{STYLE}:"),
    ("install KIT --dev; install KIT", f"{MANIFEST}:dev-dependencies:\n  - name: kit"),
    (f"{LOCAL} install kit@^1 --local", f"{STYLE}:"),
    (f"{REMOTE} install @tester/kit --remote --api-key KEY", f"{STYLE}:"),
    (f"{REMOTE} login --profile p --api-key KEY; install @tester/kit --profile p", f"{STYLE}:"),
    # uninstall
    (f"{INSTALLED} uninstall kit", f"!{STYLE}:", "!docs:", f"!{MANIFEST}:kit", ".claude:"),
    (f"{INSTALLED} un style", f"!{STYLE}:", ".claude/skills/lint:"),
    (f"{INSTALLED} un kit --dry-run", STYLE, f"{STYLE}:"),
    (f"{INSTALLED} un kit --json", '"removed"'),
    ("install KIT -g --platforms claude; un kit -g", f"!../home/{STYLE}:"),
    ("install ../packages/parent; un parent -r", "- child", "!.claude/rules/child.md:"),
    ("install ../packages/parent; un parent --recursive", "!.claude/rules/child.md:"),
    # list, status
    (f"{INSTALLED} list", "kit 1.0.0", "!rules/style"),
    (f"{INSTALLED} ls kit", "rules/style"),
    (f"{INSTALLED} ls -g", "!kit"),
    (f"{INSTALLED} ls --project --json", '"name": "kit"'),
    (f"{INSTALLED} ls --flat", "rules/style"),
    *((f"{INSTALLED} ls {flag}", STYLE) for flag in ("-f", "--files")),
    *((f"{EDITED} ls {flag}", "modified") for flag in ("-s", "--status")),
    (f"{INSTALLED} ls -p claude", "kit"),
    (f"{INSTALLED} ls --platforms cursor codex", "!kit"),
    (f"{INSTALLED} status", "Claude Code (.claude/)", "in sync"),
    (f"{EDITED} status --verbose", "modified", STYLE),
    # search, view
    (f"{LOCAL} search ki", "kit"),
    (f"{LOCAL} search ki --project", "!1.0.0"),
    (f"{LOCAL} search ki -g", "!1.0.0"),
    *((f"{LOCAL} search ki {flag}", "1.0.0") for flag in ("-r", "--registry", "--json")),
    *(
        (
            f"{LOCAL} ../packages/kit/openpackage.yml < {{name: kit, version: 2.0.0}}; {LOCAL} "
            f"search {flag}",
            "1.0.0",
            "2.0.0",
        )
        for flag in ("-a", "--all")
    ),
    ("view KIT", "lint"),
    (f"{INSTALLED} show kit --project", "lint"),
    ("install KIT -g --platforms claude; view kit -g", "lint"),
    *((f"view KIT {flag}", "SKILL.md") for flag in ("-f", "--files")),
    (f"{REMOTE} view @tester/kit --remote --api-key KEY --profile default", "lint"),
    # publishing
    (LOCAL[:-1], f"{STORE}/registry/kit/1.0.0/rules/style.md:"),
    (
        f"{LOCAL} {SOURCE} < New.; publish KIT --local --force",
        f"{STORE}/registry/kit/1.0.0/rules/style.md:New.",
    ),
    ("login --profile p --api-key KEY; publish KIT --profile p", "@tester/kit"),
    (f"{LOCAL} unpublish kit@1.0.0", f"!{STORE}/registry/kit/1.0.0:"),
    (f"{LOCAL} unpublish kit --all", f"!{STORE}/registry/kit:"),
    (f"{LOCAL} delete kit -f", f"!{STORE}/registry/kit:"),
    (f"{LOCAL} del kit@1.0.0", f"!{STORE}/registry/kit/1.0.0:"),
    ("pack KIT -f --output out", "out/kit-1.0.0.tgz:"),
    ("pack KIT --dry-run", "kit-1.0.0.tgz", "!kit-1.0.0.tgz:"),
    (
        "push KIT --api-key KEY --paths rules/style.md; pull @tester/kit --recursive --api-key KEY",
        f"{STORE}/registry/@tester/kit/1.0.0/rules:",
        f"!{STORE}/registry/@tester/kit/1.0.0/skills:",
    ),
    (
        f"{REMOTE} pull @tester/kit --paths skills/lint/SKILL.md --profile default",
        f"{STORE}/registry/@tester/kit/1.0.0/skills:",
        f"!{STORE}/registry/@tester/kit/1.0.0/rules:",
    ),
    ("configure --profile p --api-key KEY; config --list", "p"),
    ("config --profile p --api-key KEY; config --delete p", f"!{STORE}/credentials:[p]"),
    ("login --profile p", "ABCD-1234", f"{STORE}/credentials:{Registry.KEY}"),
    ("login --profile p --api-key KEY; logout --profile p", f"!{STORE}/credentials:{Registry.KEY}"),
    # sync, and its older names
    (f"{EDITED} sync -y", f"{SOURCE}:Mine."),
    (f"{EDITED} sync kit --push", f"{SOURCE}:Mine."),
    (f"{EDITED} sync --dry-run --json", '"success": true', f"{SOURCE}:tabs"),
    (f"{EDITED} sync kit --platforms cursor", f"{SOURCE}:tabs"),
    (f"{INSTALLED} {SOURCE} < New.; sync --pull", f"{STYLE}:New."),
    (f"install KIT -g --platforms claude; ../home/{STYLE} < Mine.; sync -g", f"{SOURCE}:Mine."),
    *(
        (f"{DIVERGED} sync kit {flag}", f"{SOURCE}:Mine.")
        for flag in ("--conflicts workspace", "-f", "--force")
    ),
    (f"{DIVERGED} sync kit --conflicts source", f"{STYLE}:Theirs."),
    (f"{DIVERGED} sync kit --conflicts skip", f"{STYLE}:Mine.", f"{SOURCE}:Theirs."),
    (f"{EDITED} sync kit --conflicts auto", f"{SOURCE}:Mine."),
    (f"{EDITED} save kit --apply", f"{SOURCE}:Mine."),
    (f"{DIVERGED} s kit -f", f"{SOURCE}:Mine."),
    (f"{EDITED} save kit --platform-specific", "../packages/kit/rules/style.claude.md:Mine."),
    (f"{INSTALLED} {OWN} < Own.; save kit {OWN}", "../packages/kit/rules/own.md:Own."),
    (f"{INSTALLED} {SOURCE} < New.; apply kit", f"{STYLE}:New."),
    (f"{INSTALLED} {SOURCE} < New.; apply --dry-run", f"{STYLE}:tabs"),
    (f"{EDITED} apply kit -f", f"{STYLE}:tabs"),
    # new, add, remove, move, set, schema
    ("new mine", f"{STORE}/packages/mine/openpackage.yml:name: mine"),
    ("new mine --scope global", f"{STORE}/packages/mine/openpackage.yml:"),
    ("new mine --scope root", "openpackage.yml:name: mine"),
    *((f"new mine --scope {to}", ".openpackage/packages/mine:") for to in ("project", "local")),
    ("new mine --path here --from KIT", "here/rules/style.md:", "here/openpackage.yml:mine"),
    *(
        (f"new a --path x; new b --path x {flag}", "x/openpackage.yml:b")
        for flag in ("-f", "--force")
    ),
    ("add KIT", f"{MANIFEST}:kit"),
    ("add KIT --dev", f"{MANIFEST}:dev-dependencies"),
    (f"{MINE} add KIT --to mine", ".openpackage/packages/mine/openpackage.yml:kit"),
    (f"{MINE} add KIT --to mine --copy", ".openpackage/packages/mine/rules/style.md:"),
    (f"{MINE} {OWN} < Own.; add {OWN} --to mine", f"{MINE_RULE}:Own."),
    (f"{MINE} {OWN} < Own.; add mine {OWN} --apply", f"{MINE_RULE}:Own."),
    (f"{MINE} {MINE_RULE} < Old.; {OWN} < Own.; add {OWN} --to mine --force", f"{MINE_RULE}:Own."),
    (
        f"{OWN} < Own.; add {OWN} --platform claude --platform-specific",
        ".openpackage/rules/own.claude.md:Own.",
    ),
    (f"{MINE} {MINE_RULE} < Own.; remove rules/own --from mine --force", f"!{MINE_RULE}:"),
    (f"{MINE} {MINE_RULE} < Own.; rm rules/own --from mine --dry-run", f"{MINE_RULE}:"),
    (f"{MINE} {MINE_RULE} < Own.; rm mine rules/own.md --apply --force", f"!{MINE_RULE}:"),
    ("add KIT; rm kit --force", f"!{MANIFEST}:kit"),
    (f"{INSTALLED} move rules/style tabs", "../packages/kit/rules/tabs.md:", f"!{STYLE}:"),
    (f"{INSTALLED} mv rules/style tabs --dry-run --json", '"success": true', f"{SOURCE}:"),
    (f"{INSTALLED} {MINE} mv rules/style own --from kit --to mine", f"{MINE_RULE}:tabs"),
    (
        f"{INSTALLED} {MINE} {MINE_RULE} < Own.; mv rules/style own --to mine --force",
        f"{MINE_RULE}:tabs",
    ),
    (
        f"../packages/kit/rules/style.claude.md < C.; {INSTALLED}"
        "mv rules/style c --platform claude",
        "../packages/kit/rules/c.claude.md:",
        f"{SOURCE}:",
    ),
    *(
        (f"{MINE} set mine {flags}", f".openpackage/packages/mine/openpackage.yml:{text}")
        for flags, text in [
            ("--ver 2.0.0 --non-interactive", "version: 2.0.0"),
            ("--name ours --force", "name: ours"),
            ("--description 'For us'", "description: For us"),
            ("--keywords 'lint style'", "style"),
            ("--author Us", "author: Us"),
            ("--license MIT", "license: MIT"),
            ("--homepage https://example.invalid", "example.invalid"),
            ("--private true", "private: true"),
            ("--platforms claude cursor", "cursor"),
        ]
    ),
    ("set --platforms cursor; set --no-platforms", f"!{MANIFEST}:cursor"),
    ("schema", "manifest"),
    ("schema agent --json", "description"),
    ("schema rule --platform cursor", "alwaysApply"),
    ("schema skill --example", "---\nname: example"),
    # platforms
    ("validate platforms", "valid"),
    ("platforms list", "Claude Code"),
    ("platforms show claudecode", "Aliases", ".claude"),
]


@pytest.fixture
def ws(lab):
    lab.package("kit", KIT)
    child = {
        "packages/child/openpackage.yml": "name: child\n",
        "packages/child/rules/child.md": "C",
    }
    lab.package("parent", child, manifest="dependencies:\n- name: child\n")
    lab.folder("market", MARKET)
    (lab.root / "opkg").symlink_to(OUTFIT)
    return lab.workspace("project", {".claude/": None})


def run_steps(ws, steps):
    for step in steps.split(";"):
        path, writes, text = step.strip().partition(" < ")
        if writes:
            ws.write({path: text + "\n"})
            continue
        line = step.replace("KIT", "../packages/kit").replace("KEY", Registry.KEY)
        result = ws.lab.spawn([ws.lab.root / "opkg", *shlex.split(line)], ws.path)
        assert result.returncode == 0, f"{step}\n{result.stderr}"
    return result.stdout + result.stderr


def holds(ws, output, fact):
    about_file = re.fullmatch(r"([\w./@-]+):(.*)", fact, re.DOTALL)
    if not about_file:
        return fact in output
    path, text = about_file.groups()
    return ws.has(path) and (not text or text in ws.read(path))


@pytest.mark.parametrize("row", ROWS, ids=lambda row: row[0].split(";")[-1].strip())
def test_command_line(lab, ws, row):
    steps, *facts = row
    if "KEY" in steps or "login" in steps:
        with Registry() as server:
            lab.env["OUTFIT_REGISTRY"] = server.base
            output = run_steps(ws, steps)
    else:
        output = run_steps(ws, steps)
    for fact in facts:
        assert holds(ws, output, fact.removeprefix("!")) != fact.startswith("!"), (
            f"{fact}\n{output}"
        )


@pytest.mark.parametrize(
    ("before", "line", "gone"),
    [
        ("status", "install ../packages/kit -i", ".claude/skills"),
        ("status", "install ../packages/kit --interactive", ".claude/skills"),
        (INSTALLED[:-1], "uninstall -i", STYLE),
        (LOCAL[:-1], "delete kit -i", f"{STORE}/registry/kit/1.0.0"),
    ],
)
def test_picking_from_a_list(ws, before, line, gone):
    run_steps(ws, before)
    terminal = Terminal(ws, *line.split())
    assert terminal.expect("Enter takes").type(" " + ENTER).finish() == 0, terminal.screen
    assert not ws.has(gone)


def test_ci_asks_nothing(ws):
    ws.write({STYLE: "Mine.\n"})
    terminal = Terminal(ws, "install", "../packages/kit", "--conflicts", "ask", env={"CI": "true"})
    assert terminal.finish() == 1 and "--conflicts" in terminal.screen
