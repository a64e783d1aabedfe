"""The sources that the jobs install: real checkouts, or seeded stand-ins of the same shape."""

import json
import random
from dataclasses import dataclass
from pathlib import Path

WORDS = (
    "the a of to and in for with use when check test build review file code change service "
    "error request data before after every never always module interface schema deploy cache"
)


@dataclass
class Sources:
    plugin: Path
    skills: Path
    marketplace: Path
    rules: Path

    def plugin_names(self) -> list[str]:
        listing = json.loads((self.marketplace / ".claude-plugin/marketplace.json").read_text())
        return [entry["name"] for entry in listing["plugins"] if isinstance(entry["source"], str)]


def real_sources(corpus: Path) -> Sources:
    return Sources(
        plugin=corpus / "agents/plugins/backend-development",
        skills=corpus / "awesome-copilot/skills",
        marketplace=corpus / "agents",
        rules=corpus / "awesome-cursorrules/rules",
    )


def write(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)


class Author:
    """Writes plausible Markdown, the same for the same seed."""

    def __init__(self, seed: int) -> None:
        self.random = random.Random(seed)
        words = WORDS.split()
        self.lines = [" ".join(self.random.choices(words, k=12)) for _ in range(500)]

    def text(self, lines: int) -> str:
        count = self.random.randint(lines // 4, lines * 7 // 4)
        return "\n".join(self.random.choices(self.lines, k=count)) + "\n"

    def page(self, lines: int, **fields: str) -> str:
        header = "".join(f"{key}: {value}\n" for key, value in fields.items())
        return (
            f"---\n{header}description: {self.random.choice(self.lines)}\n---\n{self.text(lines)}"
        )

    def skill(self, folder: Path, other_files: int) -> None:
        write(folder / "SKILL.md", self.page(110, name=folder.name))
        for number in range(other_files):
            write(folder / f"references/topic-{number}.md", self.text(110))

    def skills(self, folder: Path, count: int) -> Path:
        for number in range(count):
            self.skill(folder / f"skill-{number}", 7 if number % 4 == 0 else 0)
        return folder

    def rules(self, folder: Path, count: int) -> Path:
        for number in range(count):
            page = self.page(50, globs="**/*", alwaysApply="false")
            write(folder / f"rule-{number}.mdc", page)
        return folder

    def plugin(self, folder: Path, agents: int, commands: int, skills: int) -> Path:
        manifest = {"name": folder.name, "version": "1.0.0"}
        write(folder / ".claude-plugin/plugin.json", json.dumps(manifest))
        return self.items(folder, agents, commands, skills)

    def items(self, folder: Path, agents: int, commands: int, skills: int) -> Path:
        name = folder.name
        for number in range(agents):
            agent = f"{name}-agent-{number}"
            write(folder / f"agents/{agent}.md", self.page(110, name=agent, model="sonnet"))
        for number in range(commands):
            write(folder / f"commands/{name}-do-{number}.md", self.page(200) + "$ARGUMENTS\n")
        for number in range(skills):
            self.skill(folder / f"skills/{name}-skill-{number}", 1)
        return folder

    def marketplace(self, folder: Path, count: int) -> Path:
        names = [f"kit-{number}" for number in range(count)]
        for name in names:
            self.plugin(folder / "plugins" / name, agents=2, commands=1, skills=2)
        entries = [{"name": name, "source": f"./plugins/{name}"} for name in names]
        listing = {"name": "market", "owner": {"name": "bench"}, "plugins": entries}
        write(folder / ".claude-plugin/marketplace.json", json.dumps(listing))
        return folder

    def bmad(self, folder: Path, count: int) -> Path:
        """The layout of BMAD 6.12, which has 29 skills."""
        write(folder / "package.json", json.dumps({"name": "bmad-method", "version": "6.12.0"}))
        for module in ("core", "bmm"):
            manifest = f"code: {module}\ndefault_selected: true\n"
            write(folder / f"src/{module}-skills/module.yaml", manifest)
        for number in range(count):
            module = "bmm" if number % 4 else "core"
            self.skill(folder / f"src/{module}-skills/bmad-step-{number}", 4)
        return folder


def made_sources(folder: Path, scale: int = 1) -> Sources:
    author = Author(seed=scale)
    return Sources(
        plugin=author.plugin(folder / "backend", 8 * scale, scale, 9 * scale),
        skills=author.skills(folder / "library/skills", 402 * scale),
        marketplace=author.marketplace(folder / "market", 91 * scale),
        rules=author.rules(folder / "collection/rules", 257 * scale),
    )
