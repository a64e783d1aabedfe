"""One package at one size, in each form and state that a job can start from."""

import json
import shutil
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import origins
from inputs import Author, write
from timing import Command, Stage, Trial

FOUR_TOOLS = ["claude", "cursor", "codex", "opencode"]
TWO_TOOLS = ["claude", "codex"]


def add_line(path: Path) -> None:
    with path.open("a") as file:
        file.write("One more line.\n")


@dataclass
class Scene:
    stage: Stage
    registry: origins.Registry
    scale: int  # 0 is one plugin; any other, that many times 402 skills.

    @property
    def tools(self) -> list[str]:
        return TWO_TOOLS if self.scale else FOUR_TOOLS

    def new_package(self) -> Path:
        folder, author = self.stage.folder() / "kit", Author(seed=20 + self.scale)
        write(folder / "openpackage.yml", "name: kit\nversion: 1.0.0\n")
        if self.scale:
            author.skills(folder / "skills", 402 * self.scale)
        else:
            author.items(folder, agents=8, commands=1, skills=9)
        return folder

    @cached_property
    def package(self) -> Path:
        return self.new_package()

    @cached_property
    def skill(self) -> str:
        """One file, from the package's root and from .claude/ alike."""
        return str(min(self.package.glob("skills/*/SKILL.md")).relative_to(self.package))

    @cached_property
    def repository(self) -> str:
        return self.stage.commit(self.package)

    @cached_property
    def tarball(self) -> Path:
        return origins.tarball(self.stage, self.package)

    @cached_property
    def npm_package(self) -> str:
        return self.registry.publish(self.tarball)

    @cached_property
    def editable_repository(self) -> Path:
        folder = self.new_package()
        self.stage.commit(folder)
        return folder

    def install(self, source: str | Path) -> Command:
        return ["outfit", "install", source, "--platforms", *self.tools]

    def installed(self, source: str | Path | None = None) -> Path:
        workspace = self.stage.workspace()
        self.stage.run(workspace, self.install(source or self.package))
        return workspace

    @cached_property
    def settled(self) -> Path:
        """For the jobs that change nothing."""
        return self.installed()

    def edited(self, source: Path | None = None) -> Path:
        workspace = self.installed(source)
        add_line(workspace / ".claude" / self.skill)
        return workspace

    def cold(self, workspace: Path, command: Command) -> Trial:
        return Trial(workspace, command, {"XDG_CACHE_HOME": str(self.stage.folder())})

    def clone_of(self, workspace: Path) -> Path:
        """A teammate's checkout, which has only the manifest and the lock."""
        clone = self.stage.workspace()
        (clone / ".openpackage").mkdir()
        for name in ("openpackage.yml", "outfit.lock"):
            shutil.copy(workspace / ".openpackage" / name, clone / ".openpackage")
        return clone

    @cached_property
    def with_git_package(self) -> Path:
        return self.installed(self.repository)

    @cached_property
    def with_many_git_packages(self) -> Path:
        """Five, or fifty, each in a repository of its own."""
        author, workspace = Author(seed=50), self.stage.workspace()
        folders = [self.stage.folder() / f"team-{n}" for n in range(50 if self.scale else 5)]
        urls = [self.stage.commit(author.plugin(folder, 2, 1, 2)) for folder in folders]
        self.stage.run(workspace, ["outfit", "install", *urls, "--platforms", *FOUR_TOOLS])
        return workspace

    @cached_property
    def every_tool(self) -> list[str]:
        listing = self.stage.output(self.package, ["outfit", "platforms", "list", "--json"])
        return [platform["id"] for platform in json.loads(listing)["data"]["platforms"]]

    @cached_property
    def plugin_for_every_tool(self) -> Path:
        times = 10 if self.scale else 1
        return Author(seed=87).plugin(self.stage.folder() / "wide", 8 * times, times, 9 * times)

    @cached_property
    def bmad(self) -> Path:
        return Author(seed=6).bmad(self.stage.folder() / "method", 290 if self.scale else 29)
