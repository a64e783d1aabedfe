"""Runs the examples of the manual and of help, and checks the manual's links."""

import re
import shlex
import shutil

import pytest
import yaml
from harness import OUTFIT, REPOSITORY, STARTER

PAGES = [*REPOSITORY.glob("*.md"), *sorted(REPOSITORY.glob("docs/*.md"))]
EXAMPLE = re.compile(r"^(?: {2,4})?outfit ([a-z].*?)(?: +[#<>|].*)?$", re.M)
FENCE = re.compile(r"^```(\w*)\n(.*?)^```$", re.M | re.S)


def blocks(page, *languages):
    return [text for language, text in FENCE.findall(page.read_text()) if language in languages]


def each_page(having):
    pages = [page for page in PAGES if having(page)]
    return pytest.mark.parametrize("page", pages, ids=lambda page: page.name)


def commands_in(page):
    indented = re.findall(r"^    .*$", FENCE.sub("", page.read_text()), re.M)
    return EXAMPLE.findall("\n".join([*indented, *blocks(page, "", "sh")]))


@pytest.fixture
def project(ws):
    shutil.copytree(STARTER, ws / "starter")
    ws.commit()
    return ws


@each_page(lambda page: blocks(page, "console"))
def test_a_terminal_capture_is_what_the_program_prints(project, lab, page):
    def timeless(text):
        return re.sub(r"in \d+ ms", "in N ms", text)

    env = {"PATH": f"{OUTFIT.parent}:{lab.env['PATH']}"}
    for step in re.split(r"^\$ ", "".join(blocks(page, "console")), flags=re.M)[1:]:
        command, _, shown = step.partition("\n")
        result = lab.spawn(["sh", "-c", f"exec 2>&1; {command}"], project, env)
        assert (result.returncode, timeless(result.stdout)) == (0, timeless(shown)), command


def check_accepted(project, lab, lines):
    """Most name sources that are not here, so they may fail, but never as bad usage."""
    bare_path = lab.folder("bin")
    (bare_path / "git").symlink_to(shutil.which("git"))
    project.run("install", "./starter", "--platforms", "claude", "cursor")
    for line in lines:
        words = [word for word in shlex.split(line) if word != "--watch"]
        result = project.run("--offline", *words, status=None, env={"PATH": str(bare_path)})
        assert result.returncode in (0, 1), f"outfit {line}\n{result.output}"


@each_page(commands_in)
def test_the_commands_of_a_page_are_accepted(project, lab, page):
    check_accepted(project, lab, commands_in(page))


def test_the_examples_of_help_are_accepted(project, lab):
    names = re.findall(r"^\S+", project.run("completions", "--for").stdout, re.M)
    examples = "".join(project.run("help", name).stdout.partition("Examples:")[2] for name in names)
    lines = EXAMPLE.findall(examples)
    assert len(lines) > len(names)
    check_accepted(project, lab, lines)


@each_page(lambda page: blocks(page, "yaml"))
def test_yaml_examples_parse(page):
    for text in blocks(page, "yaml"):
        assert isinstance(yaml.safe_load(text), (dict, list))


@each_page(lambda page: True)
def test_links_lead_somewhere(page):
    prose = re.sub(r"`[^`\n]*`", "", FENCE.sub("", page.read_text()))
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text().lower(), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", h).replace(" ", "-") for h in headings]


def test_the_readme_lists_every_page():
    readme = (REPOSITORY / "README.md").read_text()
    missing = [p.name for p in REPOSITORY.glob("docs/*.md") if f"(docs/{p.name})" not in readme]
    assert missing == []
