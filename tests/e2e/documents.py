"""Untidy JSONC, TOML and YAML, made at random from a value, and parsers that are not ours."""

import json
import re

import tomllib
import yaml

KEYS = ["a", "b", "c", "mcp", "hooks", "x-y", "two words", "é🚀", "a.b", "on", "1", "#/", 'q"']
STRINGS = [
    *("", " ", "plain", "a: b", "a #b", "// no", "/* no */", "[x]", "{y}", "x, y", "- z", "*.c"),
    *("true", "No", "null", "~", "1.10", "1_000", "0x1F", "12:30", "2001-01-01", "1e3", "=", "<<"),
    *("é🚀", "tab\t", "C:\\dir", "it's", '"""', 'end"', "'''", "\x1b[0m", "\x7f\x85\u2028\ufeff"),
    *("one\ntwo", "one\n\n two \n", "\nlead", "one\r\ntwo", "keep\n\n", "---", "$(id)", "@a", "%a"),
]
SCALARS = [*STRINGS, 0, -7, 2**53 + 1, 0.1, 1e22, True, False]
JSONC_TOKEN = re.compile(r'"(?:[^"\\]|\\.)*"|//[^\r\n]*|/\*.*?\*/', re.DOTALL)
TRAILING_COMMA = re.compile(r'("(?:[^"\\]|\\.)*")|,(?=\s*[}\]])')


def parse(name, text):
    text = text.removeprefix("\ufeff")
    if name.endswith(".toml"):
        return tomllib.loads(text)
    if name.endswith(".yml"):
        value = yaml.safe_load(text)
        return {} if value is None else value
    text = JSONC_TOKEN.sub(lambda found: found[0] if found[0][0] == '"' else " ", text)
    return json.loads(TRAILING_COMMA.sub(r"\1", text).strip() or "{}")


def random_value(rng, depth, nulls):
    roll = rng.random()
    if depth == 0 or roll < 0.35:
        return None if nulls and roll < 0.05 else rng.choice(SCALARS)
    if roll < 0.5:
        return [random_value(rng, depth - 1, nulls) for _ in range(rng.randrange(4))]
    if roll < 0.62:
        return [random_map(rng, depth - 1, nulls) for _ in range(rng.randint(1, 3))]
    return random_map(rng, depth - 1, nulls)


def random_map(rng, depth, nulls):
    return {key: random_value(rng, depth, nulls) for key in rng.sample(KEYS, rng.randrange(5))}


def quoted(value):
    """A scalar in the spelling that all three formats share."""
    if value == 1e22:
        return "1.0e+22"
    text = json.dumps(value, ensure_ascii=False)
    return re.sub("[\x7f\x85\u2028\ufeff]", lambda found: f"\\u{ord(found[0]):04x}", text)


class Writer:
    """What the three writers share. Every comment has a number, so that none can go missing."""

    sign = "#"

    def __init__(self, rng):
        self.rng = rng
        self.comments = 0

    def maybe(self, chance):
        return self.rng.random() < chance

    def remark(self):
        """Nothing, or a comment for the end of a line."""
        if not self.maybe(0.2):
            return ""
        self.comments += 1
        return f' {self.sign} note{self.comments}; é, "x": ]}}'

    def gap(self, margin=""):
        """Nothing, or whole lines that say nothing."""
        comment = self.remark()
        return (margin + comment[1:] + "\n" if comment else "") + "\n" * self.maybe(0.15)

    def brackets(self, pair, entries, margin, step):
        """On one line if `step` is None."""
        if step is None:
            pad = self.rng.choice(["", " "])
            return pair[0] + pad + self.rng.choice([", ", ","]).join(entries) + pad + pair[1]
        text = pair[0] + self.remark() + "\n"
        for number, entry in enumerate(entries, 1):
            comma = "," * (number < len(entries) or self.maybe(0.4))
            text += self.gap(margin + step) + margin + step + entry + comma + self.remark() + "\n"
        return text + self.gap(margin + step) + margin + pair[1]


class JsonWriter(Writer):
    sign = "//"

    def document(self, root):
        if not root and self.maybe(0.5):
            return self.gap()
        step = self.rng.choice(["  ", "    ", "\t", "  ", None])
        return self.gap() + self.value(root, "", step) + self.remark() + "\n" + self.gap()

    def value(self, value, margin, step):
        if not isinstance(value, (dict, list)):
            return quoted(value) + " /* , */" * self.maybe(0.05)
        step = None if self.maybe(0.2) else step
        inner = margin + (step or "")
        if isinstance(value, list):
            return self.brackets("[]", [self.value(v, inner, step) for v in value], margin, step)
        colon = self.rng.choice([": ", ":", " : "])
        entries = [quoted(k) + colon + self.value(v, inner, step) for k, v in value.items()]
        return self.brackets("{}", entries, margin, step)


class TomlWriter(Writer):
    def document(self, root):
        return self.gap() + "".join(self.table(root, [], None)) + self.gap()

    def path(self, keys):
        return ".".join(k if re.fullmatch("[a-z-]+", k) else quoted(k) for k in keys)

    def inline(self, value):
        if isinstance(value, dict):
            return self.brackets("{}", self.pairs(value, []), "", None)
        if isinstance(value, list):
            step = self.rng.choice([None, None, "  ", "\t"])
            return self.brackets("[]", [self.inline(v) for v in value], "", step)
        if value in ("one\ntwo", "keep\n\n", "C:\\dir"):
            return f"'''\n{value}'''"
        return quoted(value)

    def pairs(self, table, prefix):
        pairs = []
        for key, value in table.items():
            if isinstance(value, dict) and value and self.maybe(0.5):
                pairs += self.pairs(value, [*prefix, key])
            else:
                equals = self.rng.choice([" = ", "=", "\t= "])
                pairs.append(self.path([*prefix, key]) + equals + self.inline(value))
        self.rng.shuffle(pairs)
        return pairs

    def table(self, table, path, header):
        """The table as runs of lines that may come in any order, but for the first of a root."""
        own, below = {}, []
        for key, value in table.items():
            name = self.path([*path, key])
            is_list = isinstance(value, list) and value and all(type(v) is dict for v in value)
            if isinstance(value, dict) and self.maybe(0.7):
                below += self.table(value, [*path, key], f"[{name}]")
            elif is_list and self.maybe(0.7):
                runs = (run for v in value for run in self.table(v, [*path, key], f"[[{name}]]"))
                below.append("".join(runs))
            else:
                own[key] = value
        margin = self.rng.choice(["", "", "  "])
        lines = "".join(self.gap() + margin + p + self.remark() + "\n" for p in self.pairs(own, []))
        self.rng.shuffle(below)
        if header is None:
            return [lines, *below]
        if not own and below and not header.startswith("[[") and self.maybe(0.7):
            return below
        return ["\n" * self.maybe(0.6) + self.gap() + header + self.remark() + "\n" + lines, *below]


class YamlWriter(Writer):
    def document(self, root):
        self.step = " " * self.rng.choice([2, 2, 4])
        start = self.gap() + "---\n" * self.maybe(0.2)
        if self.maybe(0.1):
            return start + self.flow(root, "") + self.remark() + "\n"
        return start + self.block(root, "") + self.gap()

    def scalar(self, value):
        return value if value in ("a", "b", "mcp", "plain", "two words", "é🚀") else quoted(value)

    def flow(self, value, margin):
        if not isinstance(value, (dict, list)):
            return self.scalar(value)
        step = self.step if self.maybe(0.2) else None
        inner = margin + self.step
        if isinstance(value, list):
            return self.brackets("[]", [self.flow(v, inner) for v in value], inner, step)
        entries = [f"{self.scalar(k)}: {self.flow(v, inner)}" for k, v in value.items()]
        return self.brackets("{}", entries, inner, step)

    def after_mark(self, value, margin, in_list):
        """What follows a colon or dash, to the end of the value's last line."""
        if value is None:
            return self.rng.choice(["", " ~", "  null"]) + self.remark() + "\n"
        if value == "one\ntwo":
            return f" |-\n{margin}    one\n{margin}    two\n"
        if value == "keep\n\n":
            return f" |+\n{margin}    keep\n\n{margin}# the end of the text\n"
        if not isinstance(value, (dict, list)) or not value or self.maybe(0.2):
            return " " + self.flow(value, margin) + self.remark() + "\n"
        if in_list and self.maybe(0.8):
            return " " + self.block(value, margin + "  ").lstrip()
        flush = isinstance(value, list) and not in_list and self.maybe(0.4)
        return self.remark() + "\n" + self.block(value, margin if flush else margin + self.step)

    def block(self, value, margin):
        in_list = isinstance(value, list)
        marks = ["-"] * len(value) if in_list else [self.scalar(key) + ":" for key in value]
        children = value if in_list else value.values()
        return "".join(
            self.gap(margin) + margin + mark + self.after_mark(child, margin, in_list)
            for mark, child in zip(marks, children, strict=True)
        )


WRITERS = {"f.jsonc": JsonWriter, "f.toml": TomlWriter, "f.yml": YamlWriter}


def random_document(rng, name):
    """A value, and a text that holds it."""
    value = random_map(rng, 3, nulls=name != "f.toml")
    text = WRITERS[name](rng).document(value)
    if rng.random() < 0.25:
        text = text.rstrip("\n")
    if rng.random() < 0.25:
        text = text.replace("\n", "\r\n")
    return value, "\ufeff" * (rng.random() < 0.1) + text
