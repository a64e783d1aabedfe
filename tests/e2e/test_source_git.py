"""Git sources: refs, partial fetches, the cache, and what git is never allowed to do."""

import random
import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest
from harness import skill
from servers import GitServer, Server

LINT = ".claude/skills/lint/SKILL.md"


@pytest.fixture
def ws(lab):
    return lab.workspace("project", {".claude/": None})


@pytest.fixture
def repo(lab):
    repo = lab.folder("remote/kit")
    repo.commit({"skills/lint/SKILL.md": skill("lint", "one\n")}, tag="v1.0.0")
    return repo


@pytest.fixture
def git_calls(lab):
    """Puts a git in front of the real one that logs its arguments. Gives the lines so far."""
    log = lab.root / "git.log"
    script = f'#!/bin/sh\necho "$*" >>"{log}"\nexec "{shutil.which("git")}" "$@"\n'
    lab.env["PATH"] = f"{lab.folder('bin', {'git': script})}:{lab.env['PATH']}"

    def taken():
        lines = log.read_text().splitlines() if log.exists() else []
        log.unlink(missing_ok=True)
        return lines

    return taken


def release(repo, text, tag=None):
    return repo.commit({"skills/lint/SKILL.md": skill("lint", text + "\n")}, tag=tag)


def noise(size, seed=0):
    return random.Random(seed).randbytes(size)


def cached_files(lab):
    return [path for path in (lab.home / ".cache/outfit").rglob("*") if path.is_file()]


def fresh_clone(ws, name="clone"):
    state = {
        f".openpackage/{n}": ws.read(f".openpackage/{n}")
        for n in ("openpackage.yml", "outfit.lock")
    }
    return ws.lab.workspace(name, {".claude/": None, **state})


@pytest.mark.parametrize(
    "ref, text",
    [
        ("", "head"),
        ("#v1.0.0", "one"),
        ("#noted", "minor"),
        ("#topic/x", "minor"),
        ("#^1.0", "minor"),
        ("#semver:>=1 <3", "major"),
        ("#{commit}", "minor"),
        ("#{commit:.8}", "minor"),
    ],
)
def test_each_kind_of_ref(ws, repo, ref, text):
    commit = release(repo, "minor", "v1.10.0")
    repo.git("tag", "-a", "-m", "annotated", "noted")
    repo.git("branch", "topic/x")
    release(repo, "beta", "v1.11.0-beta.1")
    release(repo, "major", "v2.0.0")
    release(repo, "head")
    ws.run("install", repo.url + ref.format(commit=commit))
    assert ws.read(LINT).endswith(text + "\n")
    assert (commit in ws.read(".openpackage/outfit.lock")) == (text == "minor")


def test_a_missing_ref_or_repository_is_named(ws, repo):
    output = ws.refuses("install", repo.url + "#^3")
    assert "^3" in output and "v1.0.0" in output
    assert "does not appear to be a git repository" in ws.refuses("install", repo.url + "-gone")


@pytest.mark.parametrize(
    "spec",
    [
        "gh@team/kit@topic/x/skills/lint",
        "https://github.com/team/kit/tree/topic/x/skills/lint",
        "https://github.com/team/kit/blob/topic/x/skills/lint/SKILL.md?plain=1#L3",
    ],
)
def test_github_addresses_with_a_slash_in_the_branch(lab, ws, repo, spec):
    repo.git("checkout", "-q", "-b", "topic/x")
    repo.commit({"skills/other/SKILL.md": skill("other")})
    release(repo, "topic")
    repo.git("checkout", "-q", "main")
    rewrite = f'[url "{repo.url}"]\ninsteadOf = https://github.com/team/kit.git\n'
    lab.home.write({".gitconfig": rewrite})
    ws.run("install", spec)
    assert ws.read(LINT).endswith("topic\n")
    assert not ws.has(".claude/skills/other")


def test_a_small_skill_beside_large_files_is_a_small_download(lab, ws, repo, git_calls):
    assets = {f"skills/lint/data/{i}.bin": noise(20_000, i) for i in range(8)}
    repo.commit({"site/film.mp4": noise(4_000_000), "skills/lint/run.sh": "#!/bin/sh\n", **assets})
    git_calls()
    ws.run("install", repo.url + "#path=skills/lint")
    assert ws.snapshot()[".claude/skills/lint/data/7.bin"] == (noise(20_000, 7), False)
    assert ws.snapshot()[".claude/skills/lint/run.sh"][1]
    assert sum(path.stat().st_size for path in cached_files(lab)) < 400_000
    assert sum(" fetch " in call for call in git_calls()) == 2


def test_a_locked_commit_in_the_cache_starts_no_git(ws, repo, git_calls):
    repo.commit({"skills/lint/large.bin": noise(300_000)})
    ws.run("install", repo.url)
    git_calls()
    clone = fresh_clone(ws)
    clone.run("install")
    assert git_calls() == []
    assert clone.users_files() == ws.users_files()


def test_offline_works_from_the_cache_and_says_when_it_cannot(lab, ws, repo):
    assert ws.json("install", repo.url, "--offline", status=1)["error"]["code"] == "OFFLINE"
    ws.run("install", repo.url)
    url = repo.url
    shutil.rmtree(repo)
    other = lab.workspace("other", {".claude/": None})
    other.run("install", url, "--offline")
    assert other.read(LINT) == ws.read(LINT)
    assert ws.run("cache", "dir").stdout.strip() == str(lab.home / ".cache/outfit")
    ws.run("cache", "clean", "--dry-run")
    assert cached_files(lab)
    ws.run("cache", "clean")
    assert "not in the cache" in fresh_clone(ws).refuses("install", "--offline")


@pytest.mark.parametrize("name", ["index", "data"])
@pytest.mark.parametrize("damage", [lambda b: b"", lambda b: b[:-3] + b"XX\n", None])
def test_a_damaged_cache_is_mended(lab, ws, repo, name, damage):
    ws.run("install", repo.url)
    (path,) = (path for path in cached_files(lab) if path.name == name)
    path.write_bytes(damage(path.read_bytes())) if damage else path.unlink()
    other = lab.workspace("other", {".claude/": None})
    other.run("install", repo.url)
    assert other.read(LINT) == skill("lint", "one\n")
    fresh_clone(ws).run("install", "--offline")


def test_runs_that_share_a_cache(lab, repo):
    names = ["a", "b", "c", "d"]
    for i, name in enumerate(names):
        repo.write({f"skills/{name}/SKILL.md": skill(name), f"skills/{name}/x": noise(50_000, i)})
    repo.commit()

    def install(name, *flags):
        ws = lab.workspace(name + "".join(flags), {".claude/": None})
        ws.run("install", f"{repo.url}#path=skills/{name}", *flags)
        return (ws / f".claude/skills/{name}/x").read_bytes()

    with ThreadPoolExecutor() as pool:
        assert list(pool.map(install, names)) == [noise(50_000, i) for i in range(4)]
    assert [install(name, "--offline") for name in names] == [noise(50_000, i) for i in range(4)]


@pytest.mark.parametrize("protocol", [0, 2])
@pytest.mark.parametrize("filters", ["true", "false"])
def test_servers_old_and_new(lab, ws, repo, protocol, filters):
    commit = repo.commit({"skills/lint/large.bin": noise(300_000)})
    release(repo, "later")
    repo.git("config", "uploadpack.allowFilter", filters)
    lab.home.write({".gitconfig": f"[protocol]\nversion = {protocol}\n"})
    with GitServer(lab.root / "remote") as server:
        ws.run("install", f"{server.url}/kit#{commit}", env={"GIT_ALLOW_PROTOCOL": "http"})
    assert ws.read(LINT).endswith("one\n")
    assert (ws / ".claude/skills/lint/large.bin").read_bytes() == noise(300_000)


def test_a_server_of_plain_files(ws, repo):
    repo.git("update-server-info")
    top = repo / ".git"
    with Server() as server:
        for path in filter(lambda path: path.is_file(), top.rglob("*")):
            server.routes[f"/kit/{path.relative_to(top)}"] = path.read_bytes()
        ws.run("install", server.url + "/kit", env={"GIT_ALLOW_PROTOCOL": "http"})
    assert ws.has(LINT)


def test_ssh_is_the_users_own_and_may_not_prompt(lab, ws, repo):
    script = """#!/bin/sh
[ "$SSH_ASKPASS_REQUIRE $SSH_ASKPASS" = "force false" ] || exit 9
[ "$KEY" ] || { echo "Permission denied (publickey)." >&2; exit 255; }
exec sh -c "$2"
"""
    ssh = lab.folder("bin", {"stand-in": script}) / "stand-in"
    lab.env |= {"GIT_ALLOW_PROTOCOL": "ssh", "GIT_SSH": str(ssh), "GIT_SSH_VARIANT": "simple"}
    assert "Permission denied (publickey)" in ws.refuses("install", f"git@localhost:{repo}")
    ws.run("install", f"git@localhost:{repo}#v1.0.0", env={"KEY": "yes"})
    assert ws.has(LINT)


def test_a_sha256_repository(lab, ws):
    repo = lab.folder("modern")
    repo.git("init", "-q", "--object-format=sha256")
    release(repo, "modern")
    ws.run("install", repo.url)
    assert ws.read(LINT).endswith("modern\n")


def test_credentials_are_gits_own_and_never_shown(lab, ws, repo, git_calls):
    lab.env["GIT_ALLOW_PROTOCOL"] = "http"
    with GitServer(lab.root / "remote", password="hunter2") as server:
        assert "private" in ws.refuses("install", f"{server.url}/kit")
        assert "wrong1" not in ws.refuses(
            "install", server.url.replace("//", "//me:wrong1@") + "/kit"
        )

        output = ws.run("install", server.url.replace("//", "//me:hunter2@") + "/kit").output
        assert "hunter2" not in output + "".join(git_calls()) + str(ws.snapshot(skip=()))
        assert not any(b"hunter2" in path.read_bytes() for path in cached_files(lab))

        ws.run("cache", "clean")
        login = server.url.replace("//", "//me:hunter2@")
        lab.home.write(
            {".gitconfig": "[credential]\nhelper = store\n", ".git-credentials": login + "\n"}
        )
        fresh_clone(ws).run("install")


def test_hooks_and_filters_never_run_and_an_lfs_pointer_is_named(lab, ws, repo):
    pointer = "version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 9\n"
    repo.commit({".gitattributes": "* filter=lfs eol=crlf\n", "skills/lint/film.mp4": pointer})
    marker = lab.root / "ran"
    hooks = lab.folder("hooks", {"reference-transaction": f"#!/bin/sh\ntouch {marker}\n"})
    config = (
        f'[core]\nhooksPath = {hooks}\n[filter "lfs"]\nsmudge = touch {marker}\nrequired = true\n'
    )
    short = repo.git("rev-parse", "--short", "HEAD")
    lab.home.write({".gitconfig": config})
    output = ws.run("install", f"{repo.url}#{short}").output
    assert not marker.exists()
    assert "film.mp4" in output and "LFS" in output
    assert ws.read(LINT) == skill("lint", "one\n")


def test_run_from_a_git_hook_leaves_that_repository_alone(lab, ws, repo):
    ws.commit()
    before = lab.folder("project/.git").snapshot()
    names = {"GIT_DIR": "", "GIT_OBJECT_DIRECTORY": "objects", "GIT_INDEX_FILE": "index"}
    ws.run("install", repo.url, env={name: str(ws / ".git" / to) for name, to in names.items()})
    assert ws.has(LINT)
    assert lab.folder("project/.git").snapshot() == before


@pytest.mark.parametrize(
    "url",
    [
        "ext::sh -c touch% {marker}",
        "fd::3",
        "helper://host/repo.git",
        "--upload-pack=touch {marker};x.git",
        "ssh://-oProxyCommand=touch/x",
        "git@-oProxyCommand=x:repo",
        "{repo}#--upload-pack=touch {marker}",
        "{repo}#path=../outside",
        "{repo}#path=.git",
    ],
)
@pytest.mark.parametrize("typed", [True, False])
def test_what_looks_like_an_option_or_a_command_never_reaches_git(
    lab, ws, repo, git_calls, url, typed
):
    url = url.format(marker=lab.root / "ran", repo=repo.url)
    if not typed:
        ws.write({".openpackage/openpackage.yml": f"dependencies:\n- name: x\n  url: '{url}'\n"})
    git_calls()
    ws.refuses("install", *(["--", url] if typed else []))
    assert git_calls() == []


def test_a_doctored_revision_never_reaches_git(ws, repo, git_calls):
    ws.run("install", repo.url)
    lock = ws.read(".openpackage/outfit.lock").replace(repo.git("rev-parse", "HEAD"), "--output=x")
    clone = fresh_clone(ws).write({".openpackage/outfit.lock": lock})
    git_calls()
    clone.refuses("install")
    assert git_calls() == []


@pytest.mark.parametrize("remote", [True, False])
def test_links_are_followed_inside_the_source_alone(lab, ws, repo, remote):
    lab.folder("remote", {"secret": "private"})
    repo.write({"shared/note.md": "shared"})
    links = {
        "inside.md": "../../shared/note.md",
        "folder": "../../shared",
        "up": "../../../secret",
        "absolute": str(lab.root / "remote/secret"),
        "config": "../../.git/config",
        "by-way-of": "folder/../../secret",
        "circle": "..",
        "itself": "itself",
    }
    for name, target in links.items():
        (repo / "skills/lint" / name).symlink_to(target)
    repo.commit()
    output = ws.run("install", repo.url if remote else str(repo), "-v").output
    installed = lab.folder("project/.claude/skills/lint").snapshot()
    assert {name for name, found in installed.items() if found} == {
        "SKILL.md",
        "inside.md",
        "folder/note.md",
    }
    assert installed["inside.md"] == (b"shared", False)
    assert "skills/lint/up" in output


def test_a_submodule_is_named_and_not_fetched(ws, repo):
    repo.git("update-index", "--add", "--cacheinfo", f"160000,{'1' * 40},skills/lint/vendor")
    repo.git("commit", "-q", "-m", "submodule")
    assert "submodule" in ws.run("install", repo.url).output
    assert ws.has(LINT)


def test_trees_that_repeat_each_other_are_refused(lab, ws, repo):
    entry = f"100644 blob {repo.git('rev-parse', 'HEAD:skills/lint/SKILL.md')}"
    for _ in range(9):
        listing = "".join(f"{entry}\t{i}\n" for i in range(10))
        entry = "040000 tree " + lab.spawn(["git", "mktree"], repo, input=listing).stdout.strip()
    repo.git("tag", "huge", repo.git("commit-tree", "-m", "huge", entry.split()[2]))
    assert "limit of 200000" in ws.refuses("install", repo.url + "#huge")


@pytest.mark.parametrize("name", ["kit", "kit.git"])
def test_a_final_slash_names_the_same_repository(lab, ws, name):
    repo = lab.folder(f"remote/{name}")
    repo.commit({"skills/lint/SKILL.md": skill("lint")})
    ws.run("install", repo.url)
    ws.run("install", repo.url + "/")
    assert [package["name"] for package in ws.json("list")["data"]["packages"]] == ["kit"]
