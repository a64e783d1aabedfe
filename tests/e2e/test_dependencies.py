"""The manifest, the graph of dependencies, the lock, and `outdated`."""

import shutil

import pytest

MANIFEST = ".openpackage/openpackage.yml"
LOCK = ".openpackage/outfit.lock"


@pytest.fixture
def ws(ws):
    return ws.write({".claude/": None})


def needs(*entries, key="dependencies"):
    return f"{key}:\n" + "".join(f"  - {{{entry}}}\n" for entry in entries)


def package(lab, name, *entries):
    return lab.package(name, {f"rules/{name}.md": "Rule\n"}, manifest=needs(*entries))


def library(lab, *versions):
    folder = lab.folder("lib")
    for version in versions:
        files = {"openpackage.yml": f"name: lib\nversion: {version}\n", "rules/lib.md": version}
        folder.commit(files, tag=f"v{version}")
    return folder


def rules(ws):
    return {path.stem for path in (ws / ".claude/rules").glob("*.md")}


def lib_version(ws):
    return ws.read(".claude/rules/lib.md").strip()


def test_a_new_manifest_is_named_after_the_folder_and_has_relative_paths(lab, ws):
    ws.write({"vendor/kit/rules/a.md": "A\n", ".openpackage/": None})
    ws.run("install", "./kit", cwd="vendor")
    ws.run("install", package(lab, "far"))
    assert ws.read(MANIFEST).startswith("name: project\n")
    assert "base: ./vendor/kit\n" in ws.read(MANIFEST)
    assert str(lab.root) not in ws.read(LOCK)


def test_old_spellings_are_read_and_left_as_they_are(lab, ws):
    lib = library(lab, "1.0.0", "2.0.0")
    package(lab, "a")
    text = "# Mine\nname: w\n" + needs(
        f"name: lib, git: '{lib.url}', ref: v1.0.0, include: [x]",
        "name: a, path: ../packages/a",
        key="packages",
    )
    ws.write({MANIFEST: text}).run("install")
    assert (lib_version(ws), rules(ws)) == ("1.0.0", {"a", "lib"})
    ws.run("install", "../packages/a")
    assert ws.read(MANIFEST) == text
    ws.run("install", package(lab, "b"))
    assert ws.read(MANIFEST).startswith(text)
    assert "dependencies" not in ws.read(MANIFEST)


@pytest.mark.parametrize(
    "untidy",
    [
        lambda text: "\ufeff" + text,
        lambda text: text.replace("\n", "\r\n"),
        lambda text: "\n\n---\n" + text + "dev-dependencies:\nplatforms:\n\n",
        lambda text: text.replace("name: a", "name: A").rstrip(),
        lambda text: text + "    exclude:\n    rules: a\n  -\n",
    ],
)
def test_untidy_manifests(lab, ws, untidy):
    package(lab, "a")
    ws.write({MANIFEST: untidy("dependencies:\n  - name: a\n    base: ../packages/a\n")})
    ws.run("install", package(lab, "b"))
    assert rules(ws) == {"a", "b"}


@pytest.mark.parametrize(
    ("text", "line", "words"),
    [
        ("name: w\ndependecies: []\n", 2, "`dependencies`?"),
        ("Dependencies: []\n", 1, "`dependencies`?"),
        ("dependencies:\n  kit: ^1\n", 1, "must be a list"),
        ("dependencies:\n  - name: a\n    exlude: [rules/a]\n", 3, "`exclude`?"),
        ("dependencies:\n  - name: a\n    exclude: [lint]\n", 3, "with its kind"),
        ("dependencies:\n  - name: a\n    no-exec: maybe\n", 3, "true or false"),
        ("dependencies:\n  - name: a\n    base: ./a\n    version: '1'\n", 4, "does not go with"),
        ("dependencies:\n  - base: ./a\n", 2, "no `name`"),
        ("dependencies:\n  - name: ../../x\n    base: ./a\n", 2, "cannot be a package's name"),
        ("dependencies:\n  - name: a\n  - name: A\n", 3, "also listed on line 2"),
        ("context-budget: 2k\n", 1, "whole number"),
    ],
)
def test_a_mistake_is_named_with_its_line(ws, text, line, words):
    output = ws.write({MANIFEST: text}).refuses("install")
    assert f"{MANIFEST}:{line}:" in output
    assert words in output


def test_exclusions_for_all_tools_or_some(lab, ws):
    lab.package("kit", {f"rules/{name}.md": "Rule\n" for name in "abc"})
    exclude = "exclude: [rules/a, {item: rules/b, platforms: cursor}]"
    ws.write({".cursor/": None, MANIFEST: needs(f"name: kit, base: ../packages/kit, {exclude}")})
    ws.run("install")
    assert rules(ws) == {"b", "c"}
    assert [path.name for path in (ws / ".cursor/rules").iterdir()] == ["c.mdc"]


def test_a_name_is_never_taken_from_another_source(lab, ws):
    ws.run("install", lab.folder("x/kit", {"rules/a.md": "A\n"}))
    ws.run("install", lab.folder("y/kit", {"rules/b.md": "B\n"}))
    assert rules(ws) == {"a", "b"}
    assert "name: kit-2" in ws.read(MANIFEST)


def test_a_cycle_is_harmless_and_only_the_top_dev_dependencies_count(lab, ws):
    package(lab, "a", "name: b, base: ../b")
    dev = needs("name: missing, base: ../missing", key="dev-dependencies")
    lab.package("b", {"rules/b.md": "B\n"}, manifest=needs("name: a, base: ../a") + dev)
    ws.write({MANIFEST: needs("name: a, base: ../packages/a", key="dev-dependencies")})
    ws.run("install")
    assert rules(ws) == {"a", "b"}


def test_a_missing_dependency_names_its_chain(lab, ws):
    package(lab, "b", "name: gone, base: ../gone")
    output = ws.refuses("install", package(lab, "a", "name: b, base: ../b"))
    assert "a -> b needs gone" in output


def test_the_depth_limit(lab, ws):
    for i in range(65):
        package(lab, f"p{i}", *([f"name: p{i + 1}, base: ../p{i + 1}"] if i < 64 else []))
    assert "dependency depth limit of 64" in ws.refuses("install", "../packages/p0")
    ws.run("install", "../packages/p1")
    assert len(rules(ws)) == 64


def test_embedded_packages_share_their_parents_commit(lab, ws):
    parent = package(lab, "kit", "name: kit/child")
    child = {"packages/child/openpackage.yml": "name: child\n", "packages/child/rules/c.md": "1\n"}
    parent.commit(child)
    ws.run("install", parent.url)
    assert rules(ws) == {"kit", "c"}
    parent.commit({"packages/child/rules/c.md": "2\n"})
    ws.run("update", "kit")
    assert ws.read(".claude/rules/c.md") == "2\n"


def test_a_name_is_looked_up_in_the_workspace_and_then_the_home_folder(lab, ws):
    lab.home.write({f".openpackage/packages/{n}/rules/home-{n}.md": "H\n" for n in "ab"})
    ws.write({".openpackage/packages/a/rules/here-a.md": "W\n"})
    ws.run("install", "a")
    ws.run("install", "b")
    assert rules(ws) == {"here-a", "home-b"}


@pytest.mark.parametrize("key", ["base: ../private", "base: {}", "base: ~/x", "archive: ./x.tgz"])
def test_a_remote_package_cannot_reach_local_files(lab, ws, key):
    source = package(lab, "a", "name: private, " + key.format(package(lab, "private")))
    source.commit()
    assert "outside its own source" in ws.refuses("install", source.url)


def test_the_highest_tag_in_all_ranges_wins(lab, ws):
    lib = library(lab, "1.0.0", "1.1.0", "1.1.5", "1.2.0", "1.3.0-beta.1", "2.0.0")
    ws.run("install", package(lab, "a", f"name: lib, url: '{lib.url}#^1.0.0'"))
    assert lib_version(ws) == "1.2.0"
    ws.run("install", package(lab, "b", f"name: lib, url: '{lib.url}#~1.1.0'"))
    assert lib_version(ws) == "1.1.5"
    shutil.rmtree(lib)
    ws.run("install", "--frozen")
    ws.run("uninstall", "a")
    assert lib_version(ws) == "1.1.5"


@pytest.mark.parametrize(("first", "second"), [("^1.0.0", "^2.0.0"), ("main", "other")])
def test_a_conflict_names_both_chains(lab, ws, first, second):
    lib = library(lab, "1.0.0", "2.0.0")
    lib.git("branch", "other", "v1.0.0")
    package(lab, "c", f"name: lib, url: '{lib.url}#{second}'")
    ws.run("install", package(lab, "a", f"name: lib, url: '{lib.url}#{first}'"))
    output = ws.refuses("install", package(lab, "b", "name: c, base: ../c"))
    assert "a needs" in output
    assert "b -> c needs" in output


def test_an_older_version_is_taken_where_the_newest_conflicts(lab, ws):
    lib = library(lab, "1.0.0", "2.0.0")
    for version, needed in [("1.0.0", "^1"), ("1.1.0", "^1"), ("1.2.0", "^2"), ("1.3.0", "^2")]:
        app = package(lab, "app", f"name: lib, url: '{lib.url}#{needed}'")
        app.commit({"rules/app.md": version}, tag=f"v{version}")
    ws.run("install", package(lab, "a", f"name: lib, url: '{lib.url}#^1'"))
    assert "app needs" in ws.refuses("install", f"{app.url}#^1.2")
    ws.run("install", f"{app.url}#^1")
    assert ws.read(".claude/rules/app.md").strip() == "1.1.0" and lib_version(ws) == "1.0.0"
    before = ws.snapshot()
    ws.run("update")
    ws.run("install", "--frozen")
    assert ws.snapshot() == before


def test_the_manifest_settles_a_conflict_of_sources(lab, ws):
    for side in "xy":
        lab.folder(f"{side}/lib", {"rules/lib.md": side})
        package(lab, side, f"name: lib, base: ../../{side}/lib")
    ws.run("install", "../packages/x")
    assert "two different packages" in ws.refuses("install", "../packages/y")
    ws.run("install", "../y/lib")
    ws.run("install", "../packages/y")
    assert lib_version(ws) == "y"


def test_a_fresh_clone_gets_the_pinned_bytes(lab, ws):
    lib = library(lab, "1.0.0")
    ws.run("install", lib.url)
    lib.commit({"rules/lib.md": "moved"})
    shutil.rmtree(lab.home / ".cache")
    clone = lab.workspace("clone", {".claude/": None, MANIFEST: ws.read(MANIFEST)})
    clone.write({LOCK: ws.read(LOCK).replace("\n", "\r\n")}).run("install", "--frozen")
    ws.run("install", lib.url)
    assert lib_version(clone) == lib_version(ws) == "1.0.0"


def test_other_bytes_than_the_pinned_ones_are_refused(lab, ws):
    lib = library(lab, "1.0.0")
    old = lib.git("rev-parse", "HEAD")
    ws.run("install", lib.url)
    ws.write({LOCK: ws.read(LOCK).replace(old, lib.commit({"rules/lib.md": "other"}))})
    assert "not those that the lock pins" in ws.refuses("install")


def test_a_lock_cannot_add_a_dependency(lab, ws):
    lib = library(lab, "1.0.0")
    extra = package(lab, "extra")
    extra.commit()
    ws.run("install", lib.url)
    line = f'lib requires {{"name":"extra","url":"{extra.url}"}}\n'
    assert "does not itself ask" in ws.write({LOCK: ws.read(LOCK) + line}).refuses("install")


def test_a_damaged_cache_is_fetched_again(lab, ws):
    ws.run("install", library(lab, "1.0.0").url)
    damaged = 0
    for path in (lab.home / ".cache").rglob("*"):
        if path.is_file() and b"name: lib" in path.read_bytes():
            path.chmod(0o644)
            path.write_bytes(path.read_bytes().replace(b"name: lib", b"name: bad"))
            damaged += 1
    assert damaged
    ws.write({".claude/rules/lib.md": None}).run("install")
    assert lib_version(ws) == "1.0.0"


def test_pinned_dependencies_are_restored_from_the_lock_alone(lab, ws):
    lib = library(lab, "1.0.0")
    parent = package(lab, "kit", "name: child, base: ./sub", f"name: lib, url: '{lib.url}#^1'")
    parent.commit({"sub/rules/c.md": "C\n"})
    ws.run("install", parent.url)
    library(lab, "1.1.0")
    parent.commit({"sub/rules/c.md": "Moved\n"})
    clone = lab.workspace("clone", {name: ws.read(name) for name in (MANIFEST, LOCK)})
    clone.write({".claude/": None}).run("install", "--frozen", "--offline")
    assert clone.users_files() == ws.users_files()


def test_frozen_fails_where_manifest_and_lock_disagree(lab, ws):
    lib = library(lab, "1.0.0", "2.0.0")
    ws.run("install", f"{lib.url}#v1.0.0")
    ws.write({MANIFEST: ws.read(MANIFEST).replace("v1.0.0", "v2.0.0")})
    assert "the lock does not have lib" in ws.refuses("install", "--frozen")
    assert "nothing asks for" in ws.write({MANIFEST: "name: w\n"}).refuses("install", "--frozen")


def test_conflict_markers_in_the_lock_are_healed(lab, ws):
    sides = []
    for name in "ab":
        source = package(lab, name)
        source.commit()
        ws.run("install", source.url)
        sides.append("".join(x for x in ws.read(LOCK).splitlines(True) if x.startswith(name + " ")))
        source.commit({f"rules/{name}.md": "Moved\n"})
    whole = ws.read(LOCK)
    ws.write({LOCK: "outfit-lock 1\n<<<<<<< HEAD\n{}=======\n{}>>>>>>> other\n".format(*sides)})
    ws.run("install")
    assert ws.read(LOCK) == whole


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("outfit-lock 2", "Upgrade outfit"),
        ('a rename ["rules/a","../../x"]', "damaged"),
        ('a paths ["../x"]', "damaged"),
        ("../a source ./a", "damaged"),
    ],
)
def test_a_bad_lock_is_refused(lab, ws, line, words):
    ws.run("install", package(lab, "a"))
    assert words in ws.write({LOCK: ws.read(LOCK) + line + "\n"}).refuses("install")


def test_outdated_reports_and_changes_nothing(lab, ws):
    lib = library(lab, "1.0.0")
    skills = lab.folder("plain", {"rules/plain.md": "One\n"})
    skills.commit()
    ws.run("install", f"{lib.url}#^1.0.0")
    ws.run("install", skills.url)
    skills.commit({"README.md": "Not content\n"})
    assert "up to date" in ws.run("outdated").stdout

    library(lab, "1.1.0", "2.0.0")
    moved = skills.commit({"rules/plain.md": "Two\n"})
    before = ws.snapshot(skip=())
    rows = ws.json("outdated")["data"]["packages"]
    assert [(r["name"], r["available"]["version"], r["outOfRange"]) for r in rows] == [
        ("lib", "1.1.0", "2.0.0"),
        ("plain", None, None),
    ]
    assert moved[:7] in ws.run("outdated", "plain").stdout
    assert "is not installed" in ws.refuses("outdated", "nothing")
    assert ws.snapshot(skip=()) == before
