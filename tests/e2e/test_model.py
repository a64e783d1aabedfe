"""Random runs against a model: nothing of the user's is lost, and a repeat changes nothing.

Every piece of text is a token of its own, USER-n or PKG-n, so the model only has to know which
tokens must be somewhere on the disk. MODEL_SEEDS=200 runs more sequences.
"""

import json
import os
import random
import re

import pytest
from harness import skill

NAMES = ["red", "green"]
STEPS = 30
TOKEN = re.compile(rb"(?:USER|PKG)-\d+\b")


def tokens_in(files):
    contents = [found[0] for found in files.values() if isinstance(found, tuple)]
    return {token.decode() for content in contents for token in TOKEN.findall(content)}


class World:
    def __init__(self, lab, seed):
        self.lab = lab
        self.random = random.Random(seed)
        self.count = 0
        self.ignores = seed % 3 == 0
        self.mine = set()
        self.edited = False
        self.pins = {}  # Package to the tokens of its skills, as installed.
        self.history = []  # The pins before each run that `undo` can take back.
        self.upstreams = {name: self.publish(name) for name in NAMES}
        self.ws = lab.workspace("project")
        self.ws.commit(
            {
                "CLAUDE.md": self.own(),
                "AGENTS.md": f"{self.own()}\r\n",
                ".mcp.json": json.dumps({"mcpServers": {"mine": {"command": self.own()}}}),
                ".codex/config.toml": f"# {self.own()}\n",
                ".openpackage/openpackage.yml": f"gitignore: {json.dumps(self.ignores)}\n",
            }
        )

    def token(self, kind):
        self.count += 1
        return f"{kind}-{self.count}"

    def own(self):
        token = self.token("USER")
        self.mine.add(token)
        return token

    def lines(self):
        return "".join(f"{self.token('PKG')}\n" for _ in range(6))

    def publish(self, name):
        """Both packages have a skill `common`, so that one of them is renamed."""
        package = self.lab.package(
            name,
            {
                f"skills/{name}/SKILL.md": skill(name, self.lines()),
                "skills/common/SKILL.md": skill("common", self.lines()),
                "AGENTS.md": self.lines(),
                "mcp.jsonc": {"mcpServers": {name: {"command": self.token("PKG")}}},
            },
        )
        package.commit()
        return package

    def newest(self, name):
        files = self.upstreams[name].snapshot()
        return tokens_in({path: found for path, found in files.items() if "skills/" in path})

    def outfit(self, *args, pins):
        """Runs a command, which may stop at a conflict only if there is an edit."""
        before = self.ws.snapshot()
        result = self.ws.json(*args, "-y", status=None)
        if not result["success"]:
            assert result["error"]["code"] == "CONFLICT" and self.edited, result
            assert self.ws.snapshot() == before
            result = self.ws.json(*args, "-y", "--conflicts", "markers")
        if result["data"]["changed"]:
            self.history = [*self.history[-9:], self.pins]
        self.pins = pins
        after = self.ws.snapshot()
        if args[0] != "uninstall":
            assert not self.ws.json(*args, "-y")["data"]["changed"]
            assert self.ws.snapshot() == after

    def install(self):
        name = self.random.choice(NAMES)
        pins = {name: self.newest(name)} | self.pins
        self.outfit("install", self.upstreams[name].url, pins=pins)

    def update(self):
        if self.pins:
            self.outfit("update", pins={name: self.newest(name) for name in self.pins})

    def uninstall(self):
        if self.pins:
            name = self.random.choice(sorted(self.pins))
            self.outfit("uninstall", name, pins={n: p for n, p in self.pins.items() if n != name})

    def undo(self):
        before = self.ws.snapshot()
        if not self.history:
            return
        if self.ws.run("undo", status=None).returncode == 0:
            self.pins = self.history.pop()
        else:
            assert self.edited and self.ws.snapshot() == before

    def change_upstream(self):
        name = self.random.choice(NAMES)
        package = self.upstreams[name]
        extra = f"skills/{name}/ref/{self.random.randrange(2)}.md"
        path = self.random.choice([f"skills/{name}/SKILL.md", "AGENTS.md", "mcp.jsonc", extra])
        if path == extra and (not package.has(extra) or self.random.random() < 0.5):
            package.commit({extra: None if package.has(extra) else self.lines()})
        else:
            old = self.random.choice(TOKEN.findall(package.read(path).encode())).decode()
            package.commit({path: re.sub(rf"{old}\b", self.token("PKG"), package.read(path))})

    def edit(self):
        files = self.ws.users_files()
        path = self.random.choice([p for p in sorted(files) if p.endswith((".md", ".json"))])
        self.edited = True
        if path.endswith(".json"):
            config = self.ws.read_json(path)
            server = self.random.choice(list(config["mcpServers"].values()))
            server.setdefault("env", {})[self.token("KEY")] = self.own()
            self.ws.write({path: config})
        elif path.endswith("SKILL.md") and self.random.random() < 0.3:
            self.ws.write({path.replace("SKILL", self.token("note")): self.own()})
        else:
            lines = self.ws.read(path).splitlines(keepends=True)
            places = [i for i, line in enumerate(lines) if TOKEN.match(line.encode())]
            lines.insert(self.random.choice(places), f"{self.own()}\n")
            self.ws.write({path: "".join(lines)})

    def clone(self):
        self.ws.commit()
        self.ws = self.ws.clone(self.token("clone"))
        if self.ignores:
            self.mine &= tokens_in(self.ws.users_files())
        self.outfit("install", pins=self.pins)
        self.history = []

    def check(self):
        present = tokens_in(self.ws.users_files())
        assert self.mine <= present
        assert all(tokens <= present for tokens in self.pins.values())
        if not self.edited:
            self.ws.run("status", "--check")


@pytest.mark.parametrize("seed", range(int(os.environ.get("MODEL_SEEDS", "6"))))
def test_no_sequence_loses_a_byte_of_the_users(lab, seed):
    world = World(lab, seed)
    original = world.ws.users_files()
    weights = {
        world.install: 3,
        world.edit: 0 if seed % 4 == 1 else 4,
        world.change_upstream: 4,
        world.update: 3,
        world.uninstall: 1,
        world.undo: 1,
        world.clone: 1,
    }
    for step in world.random.choices(list(weights), list(weights.values()), k=STEPS):
        print(step.__name__)
        step()
        world.check()
    while world.pins:
        world.uninstall()
    world.check()

    left = world.ws.users_files()
    assert world.edited or left == original
    for path, found in left.items():
        if found is not None and path not in original:
            assert b"USER-" in found[0], f"{path} was left behind"
