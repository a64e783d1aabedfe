"""Workspaces as OpenPackage 0.11.3 leaves them: its files, manifest and index."""

import ctypes
import ctypes.util
import json

INDEX = ".openpackage/openpackage.index.yml"
LOCK = ".openpackage/openpackage.lock"
MANIFEST = ".openpackage/openpackage.yml"

_xxh3 = ctypes.CDLL(ctypes.util.find_library("xxhash")).XXH3_64bits
_xxh3.argtypes = [ctypes.c_char_p, ctypes.c_size_t]
_xxh3.restype = ctypes.c_uint64


def opkg_hash(data):
    lossy = data.decode(errors="replace").encode()
    return f"{_xxh3(lossy, len(lossy)):016x}"


def respaced(text):
    """OpenPackage puts a blank line after a header."""
    return text.replace("\n---\n", "\n---\n\n", 1)


def section(name, text):
    return f"<!-- package: {name} -->\n{text.strip()}\n<!-- -->\n"


def leaves(value, path=()):
    if not isinstance(value, dict):
        return [".".join(path)]
    return [leaf for key, child in value.items() for leaf in leaves(child, (*path, key))]


class Installed:
    """One package of the index. Each method writes files and lists them."""

    def __init__(self, ws, package, platforms=("claude",), name=None, dependency=None, **fields):
        self.ws = ws
        self.package = package
        self.name = name or package.path.name
        self.entry = {"path": str(package), "platforms": list(platforms), "files": {}, **fields}
        if dependency is not False:
            manifest = ws.read(MANIFEST) if ws.has(MANIFEST) else "name: project\ndependencies:\n"
            keys = dependency or {"base": str(package)}
            lines = "".join(f"  {key}: {value}\n" for key, value in keys.items())
            ws.write({MANIFEST: f"{manifest}- name: {self.name}\n{lines}"})
        self.save()

    def save(self):
        index = self.ws.read_json(INDEX) if self.ws.has(INDEX) else {"packages": {}}
        index["packages"][self.name] = self.entry
        self.ws.write({INDEX: index})
        return self

    def put(self, source, target, content=None, filed_under=None, **fields):
        given = (self.package / source).read_bytes()
        if content is None:
            content = respaced(given.decode()) if source.endswith(".md") else given
        self.ws.write({target: content})
        written = (self.ws / target).read_bytes()
        hashes = {"hash": opkg_hash(written), "sourceHash": opkg_hash(given)}
        targets = self.entry["files"].setdefault(filed_under or source, [])
        targets.append({"target": target, **hashes, **fields})
        return self.save()

    def copy(self, folder, *sources):
        for source in sources:
            self.put(source, f"{folder}/{source}")
        return self

    def merge(self, source, target, document, others=None):
        """`others` is the whole file, where it has more than the package's `document`."""
        text = json.dumps(others or document, indent=2)
        return self.put(source, target, text, merge="deep", keys=leaves(document))
