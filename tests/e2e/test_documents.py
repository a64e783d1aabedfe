"""Seeded properties of the readers, writers and splicers, judged by Python's own parsers."""

import copy
import json
import os
import random
import re
import subprocess

import pytest
from documents import WRITERS, parse, random_document, random_map, random_value
from harness import OUTFIT

SEEDS = range(int(os.environ.get("OUTFIT_DOCUMENT_SEEDS", "250")))
each_format = pytest.mark.parametrize("name", WRITERS)


@pytest.fixture
def ask():
    """Puts a request to tests/unit/doc-driver.c, from the same build as the binary."""
    build = OUTFIT.parents[2] if OUTFIT.parent.name == "cli" else OUTFIT.parent / "release"
    program = build / "tests/unit/doc-driver"
    pipe = subprocess.PIPE
    with subprocess.Popen([program], stdin=pipe, stdout=pipe, encoding="utf-8") as driver:

        def send(action, name, **request):
            print(json.dumps({"do": action, "name": name, **request}), file=driver.stdin)
            driver.stdin.flush()
            answer = json.loads(driver.stdout.readline())
            assert "error" not in answer, f"{answer['error']}\n{request}"
            return answer

        yield send
    assert driver.returncode == 0


def same(a, b):
    """Unlike ==, tells True from 1."""
    return json.dumps(a, sort_keys=True) == json.dumps(b, sort_keys=True)


def comments(text):
    return re.findall(r"note\d+;", text)


def at(value, key):
    for part in key:
        value = value[part]
    return value


def places(value, key=()):
    """Every key that an edit can name, with the value there."""
    yield key, value
    if isinstance(value, dict):
        for part, child in value.items():
            yield from places(child, (*key, part))


def add(model, edit):
    """What a "set" or "append" should do, missing and null parents included."""
    *parents, last = edit["key"]
    for part in parents:
        model[part] = model.get(part) or {}
        model = model[part]
    if edit["kind"] == "append":
        model[last] = [*(model.get(last) or []), edit["value"]]
    else:
        model[last] = edit["value"]


def random_element(rng, name, siblings):
    """TOML's arrays of tables take only tables."""
    if name == "f.toml" and all(isinstance(sibling, dict) for sibling in siblings):
        return random_map(rng, 1, nulls=False)
    return random_value(rng, 2, nulls=name != "f.toml")


def random_additions(rng, name, original):
    """Edits that add entries, often several under one parent that is not there yet."""
    roomy = [(k, v) for k, v in places(original) if v is None or isinstance(v, (dict, list))]
    targets = rng.choices(roomy, k=2)
    for number in range(rng.randint(1, 5)):
        key, found = rng.choice(targets)
        value = random_value(rng, 2, nulls=name != "f.toml")
        made = [*key, *rng.choice([[], [], ["new"], ["new", "deeper"]])]
        if isinstance(found, list):
            yield {"kind": "append", "key": key, "value": random_element(rng, name, found)}
        elif rng.random() < 0.3:
            yield {"kind": "append", "key": [*made, "list"], "value": {"id": value}}
        else:
            yield {"kind": "set", "key": [*made, f"entry {number}"], "value": value}


def with_additions(original, additions):
    model = copy.deepcopy(original)
    for edit in copy.deepcopy(additions):
        add(model, edit)
    return model


def removal(original, present, addition):
    if addition["kind"] == "set":
        return {"kind": "remove", "key": addition["key"]}
    earlier = present[: next(i for i, edit in enumerate(present) if edit is addition) + 1]
    index = len(at(with_additions(original, earlier), addition["key"])) - 1
    return {"kind": "remove-element", "key": addition["key"], "index": index}


def batches(rng, items):
    while items:
        size = rng.randint(1, 3)
        yield items[:size]
        items = items[size:]


@each_format
def test_untidy_text_reads_as_its_value(ask, name):
    for seed in SEEDS:
        value, text = random_document(random.Random(seed), name)
        assert same(parse(name, text), value), f"seed {seed}: the generator is at fault"
        assert same(ask("parse", name, text=text)["value"], value), f"seed {seed}"


@each_format
def test_written_text_reads_back(ask, name):
    for seed in SEEDS:
        value = random_map(random.Random(seed), 3, nulls=name != "f.toml")
        text = ask("write", name, value=value)["text"]
        assert same(parse(name, text), value), f"seed {seed}"
        assert same(ask("parse", name, text=text)["value"], value), f"seed {seed}"


@each_format
def test_removing_added_entries_in_any_order_gives_back_the_bytes(ask, name):
    for seed in SEEDS:
        rng = random.Random(seed)
        original, first = random_document(rng, name)
        additions = list(random_additions(rng, name, original))
        state, present = {"text": first, "traces": None}, []
        steps = [(True, batch) for batch in batches(rng, additions)]
        steps += [(False, batch) for batch in batches(rng, rng.sample(additions, len(additions)))]

        for adding, batch in steps:
            if adding:
                edits, present = batch, present + batch
            else:
                edits = [removal(original, present, addition) for addition in batch]
                present = [edit for edit in present if not any(edit is gone for gone in batch)]
            state = ask("edit", name, edits=edits, **state)
            assert same(parse(name, state["text"]), with_additions(original, present)), seed
            assert comments(state["text"]) == comments(first), seed
            if "\r\n" in first:
                assert "\n" not in state["text"].replace("\r\n", ""), seed
        assert state == {"text": first, "traces": None}, seed


def random_change(rng, name, model):
    """An edit of what is there already, which is made to `model` too."""
    key, found = rng.choice(list(places(model))[1:])
    value = random_value(rng, 2, nulls=name != "f.toml")
    roll = rng.random()
    if isinstance(found, list) and found and roll < 0.7:
        index = rng.randrange(len(found))
        value = random_element(rng, name, found)
        found[index : index + 1] = [value] * (roll < 0.4)
        kind = "replace-element" if roll < 0.4 else "remove-element"
        return {"kind": kind, "key": key, "index": index, "value": value}
    if roll < 0.4:
        del at(model, key[:-1])[key[-1]]
        return {"kind": "remove", "key": key}
    at(model, key[:-1])[key[-1]] = value
    return {"kind": "set", "key": key, "value": value}


@each_format
def test_changing_an_entry_changes_nothing_else(ask, name):
    for seed in SEEDS:
        rng = random.Random(seed)
        model, text = random_document(rng, name)
        for _ in range(4):
            if model:
                text = ask("edit", name, text=text, edits=[random_change(rng, name, model)])["text"]
                assert same(parse(name, text), model), f"seed {seed}"
