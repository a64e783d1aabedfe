"""Completions in the real shells, and man pages through groff."""

import shlex

import pytest
from harness import OUTFIT, STARTER

BASH = """source <(outfit completions bash)
COMP_WORDS=(outfit {words}); COMP_CWORD=$((${{#COMP_WORDS[@]}} - 1)); _outfit
printf '%s\\n' "${{COMPREPLY[@]}}"
"""
ZSH = """compdef() {{ :; }}; _files() {{ :; }}; _describe() {{ print -l -- ${{${{(P)2}}%%:*}}; }}
source <(outfit completions zsh)
words=(outfit {words}); CURRENT=$#words; _outfit
"""
FISH = "outfit completions fish | source; complete -C {line} | cut -f 1"


@pytest.mark.parametrize("shell", ["bash", "zsh", "fish"])
@pytest.mark.parametrize(
    ("line", "offered"),
    [
        ("unin", "uninstall"),
        ("install --dry", "--dry-run"),
        ("install --platforms claude curs", "cursor"),
        ("install --naming d", "dash"),
        ("update ", "starter"),
    ],
)
def test_completion(ws, lab, shell, line, offered):
    ws.run("install", STARTER, "--platforms", "claude")
    template = {"bash": BASH, "zsh": ZSH, "fish": FISH}[shell]
    script = template.format(words=shlex.join(line.split(" ")), line=shlex.quote(f"outfit {line}"))
    result = lab.spawn([shell, "-c", script], ws, {"PATH": f"{OUTFIT.parent}:{lab.env['PATH']}"})
    assert result.stdout.split() == [offered], result.stderr


def test_every_man_page_renders_without_a_warning(ws, lab):
    commands = [line.split("\t")[0] for line in ws.run("completions", "--for").stdout.splitlines()]
    for words in [[], *([name] for name in commands)]:
        source = ws.run("help", "--man", *words).stdout
        page = lab.spawn(["groff", "-man", "-ww", "-k", "-Tascii", "-P-cbou"], ws, input=source)
        assert page.stderr == "" and " ".join(["outfit", *words]) in page.stdout
        if words == ["install"]:
            assert "--platforms PLATFORM..." in page.stdout


def test_bare_outfit_says_where_things_stand_and_what_is_next(ws):
    assert "outfit install SOURCE" in ws.run().stdout
    ws.run("install", STARTER, "--platforms", "claude")
    ws.write({".claude/rules/shell.md": None})
    output = ws.run().stdout
    assert "starter 1.0.0  missing" in output and "To fix: outfit install" in output
