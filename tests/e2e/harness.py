"""Throw-away homes, workspaces, packages and git repositories."""

import json
import os
import subprocess
from pathlib import Path

REPOSITORY = Path(__file__).resolve().parents[2]
OUTFIT = Path(os.environ.get("OUTFIT", REPOSITORY / "build/outfit")).resolve()
STARTER = REPOSITORY / "examples/starter"
SANITIZER_STATUS = 86
CLOSED_PORT = "http://127.0.0.1:0"  # No test may reach a public registry.


def skill(name, body="Do it well.\n", description="Use when testing."):
    return f"---\nname: {name}\ndescription: {description}\n---\n{body}"


def hooks(command, event="Stop", **group):
    return {"hooks": {event: [{**group, "hooks": [{"type": "command", "command": command}]}]}}


def five_lines(first="one", last="five"):
    """Long enough for edits at its two ends to merge."""
    return f"{first}\ntwo\nthree\nfour\n{last}\n"


class Folder:
    def __init__(self, lab, path, files=None):
        self.lab = lab
        self.path = path
        path.mkdir(parents=True, exist_ok=True)
        self.write(files or {})

    def __fspath__(self):
        return str(self.path)

    def __str__(self):
        return str(self.path)

    def __truediv__(self, name):
        return self.path / name

    def write(self, files):
        """Text, bytes, or a dict as JSON. None deletes, "name/" is a folder, "#!" sets +x."""
        for name, content in files.items():
            path = self.path / name
            if name.endswith("/"):
                path.mkdir(parents=True, exist_ok=True)
            elif content is None:
                path.unlink()
            else:
                if isinstance(content, (dict, list)):
                    content = json.dumps(content, indent=2) + "\n"
                data = content if isinstance(content, bytes) else content.encode()
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_bytes(data)
                if data.startswith(b"#!"):
                    path.chmod(0o755)
        return self

    def edit(self, name, old, new):
        assert old in self.read(name)
        self.write({name: self.read(name).replace(old, new)})

    def read(self, name):
        return (self.path / name).read_bytes().decode()

    def read_json(self, name):
        return json.loads(self.read(name))

    def has(self, name):
        return os.path.lexists(self.path / name)

    def snapshot(self, skip=(".openpackage/.state",)):
        """Every path below the folder, with its bytes and execute bit, link target, or None."""
        found = {}
        for path in self.path.rglob("*"):
            name = path.relative_to(self.path).as_posix()
            if any(name == s or name.startswith(s + "/") for s in (".git", *skip)):
                continue
            if path.is_symlink():
                found[name] = os.readlink(path)
            elif path.is_dir():
                found[name] = None
            else:
                found[name] = (path.read_bytes(), bool(path.stat().st_mode & 0o100))
        return found

    def users_files(self):
        """The snapshot that install followed by uninstall must give back."""
        return self.snapshot(skip=(".openpackage",))

    def holders(self, text):
        """The user's files that contain `text`, sorted."""
        files = self.users_files().items()
        wanted = text if isinstance(text, bytes) else text.encode()
        return sorted(name for name, file in files if isinstance(file, tuple) and wanted in file[0])

    def git(self, *args):
        result = self.lab.spawn(["git", *args], self.path)
        assert result.returncode == 0, result.stderr
        return result.stdout.strip()

    def commit(self, files=None, tag=None):
        """Commits everything, making a repository first if need be. Returns the commit."""
        self.write(files or {})
        if not self.has(".git"):
            self.git("init", "-q", "-b", "main")
        self.git("add", "-A")
        self.git("commit", "-q", "--allow-empty", "-m", "change")
        if tag:
            self.git("tag", tag)
        return self.git("rev-parse", "HEAD")

    @property
    def url(self):
        return self.path.as_uri()

    def clone(self, name):
        self.git("clone", "-q", ".", self.lab.root / name)
        return Folder(self.lab, self.lab.root / name)

    def run(self, *args, status=0, env=None, cwd=".", input=None):
        """Runs outfit here and checks its exit status, unless that is None."""
        result = self.lab.spawn([OUTFIT, *args], self.path / cwd, env, input)
        result.output = result.stdout + result.stderr
        assert result.returncode != SANITIZER_STATUS, result.output
        assert status in (None, result.returncode), f"exit {result.returncode}\n{result.output}"
        return result

    def json(self, *args, **options):
        return json.loads(self.run(*args, "--json", **options).stdout)

    def refuses(self, *args, **options):
        """Checks that outfit exits 1 and changes nothing. Returns what it printed."""
        before = self.snapshot()
        output = self.run(*args, status=1, **options).output
        assert self.snapshot() == before
        return output


class Lab:
    def __init__(self, root):
        self.root = root.resolve()
        self.home = Folder(self, self.root / "home")
        self.env = {
            "PATH": os.environ["PATH"],
            "HOME": str(self.home),
            "LANG": "C.UTF-8",
            "GIT_CONFIG_NOSYSTEM": "1",
            "GIT_ALLOW_PROTOCOL": "file",
            "OUTFIT_REGISTRY": CLOSED_PORT,
            "npm_config_registry": CLOSED_PORT,
            "GIT_AUTHOR_NAME": "test",
            "GIT_AUTHOR_EMAIL": "test@example.invalid",
            "GIT_COMMITTER_NAME": "test",
            "GIT_COMMITTER_EMAIL": "test@example.invalid",
            "G_SLICE": "always-malloc",
            "G_DEBUG": "fatal-criticals",
            "ASAN_OPTIONS": f"exitcode={SANITIZER_STATUS}:verify_asan_link_order=0",
            "UBSAN_OPTIONS": f"halt_on_error=1:print_stacktrace=1:exitcode={SANITIZER_STATUS}",
            "TSAN_OPTIONS": f"exitcode={SANITIZER_STATUS}",
        }

    def spawn(self, argv, cwd, env=None, input=None):
        return subprocess.run(
            [str(word) for word in argv],
            cwd=cwd,
            env=self.env | (env or {}),
            input=input or "",
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            timeout=120,
        )

    def folder(self, name, files=None):
        return Folder(self, self.root / name, files)

    workspace = folder

    def package(self, name, files, version="1.0.0", manifest=""):
        """An OpenPackage package. `manifest` is further YAML."""
        header = f"name: {name}\nversion: {version}\n{manifest}"
        return self.folder(f"packages/{name}", {"openpackage.yml": header, **files})

    def remote(self, name, files):
        """A package in a git repository, to be installed by its `url`."""
        package = self.package(name, files)
        package.commit()
        return package
