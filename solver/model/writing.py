"""From a Model to TOML. Only what has changed is rewritten, so comments and layout survive."""

import os
from collections.abc import MutableMapping
from pathlib import Path
from typing import Any

import tomlkit
from tomlkit import TOMLDocument
from tomlkit.items import AoT, Comment, Whitespace
from tomlkit.items import Table as TomlTable

from solver.files import write_text
from solver.model.base import Table
from solver.model.reading import loads
from solver.model.schema import FORMAT, Grid, Model, Source
from solver.model.units import Units


def save(model: Model, path: str | os.PathLike[str]) -> Model:
    """Write a model file atomically, and return the model as it is now saved."""
    path = Path(path).absolute()
    text = dumps(model, path.parent)
    write_text(path, text)
    return model.replace(source=Source(path, text))


def dumps(model: Model, folder: Path | None = None) -> str:
    """The text of the model file, with linked files relative to `folder` (else absolute)."""
    source = model.source
    text = source.text or f"format = {FORMAT}\n"
    old = _plain(loads(text, source.path), source.path.parent if source.path else Path())
    new = _plain(model, folder)
    if new == old:
        return text
    document = tomlkit.parse(text if text.endswith("\n") else text + "\n")
    _update(document, old, new)
    return tomlkit.dumps(document)


class _Inline(dict[str, Any]):
    """A table that is written on one line."""


def _plain(value: Any, folder: Path | None) -> Any:
    """A model's values as TOML's types, without those that are at their defaults."""
    if isinstance(value, Units):  # a reader should never have to know a default unit
        return dict(value)
    if isinstance(value, Table):
        fields = type(value).model_fields
        return (_Inline if isinstance(value, Grid) else dict)(
            (key, _plain(item, folder))
            for key, item in value
            if item != fields[key].default and item is not None
        )
    if isinstance(value, dict):
        return {key: _plain(item, folder) for key, item in value.items()}
    if isinstance(value, tuple):
        return [_plain(item, folder) for item in value]
    if isinstance(value, Path):
        related = folder is not None and folder.resolve().anchor == value.anchor
        return (
            Path(os.path.relpath(value, folder.resolve())) if folder and related else value
        ).as_posix()
    if isinstance(value, float):
        return int(value) if value.is_integer() and abs(value) < 1e15 else float(value)
    return value


def _is_tables(value: Any) -> bool:
    return isinstance(value, list) and bool(value) and isinstance(value[0], dict)


def _update(table: MutableMapping[str, Any], old: dict[str, Any], new: dict[str, Any]) -> None:
    for key in old.keys() - new.keys():
        if key == "solver":  # back at its defaults, but its comments stay
            _update(table[key], old[key], {})
        else:
            _remove(table, key)
    for key, value in new.items():
        if value == old.get(key):
            continue
        present = table.get(key)
        if isinstance(value, dict) and isinstance(present, dict):
            _update(present, old.get(key, {}), value)
        elif _is_tables(value) and isinstance(present, AoT):
            _update_tables(present, old[key], value)
        else:
            table[key] = _item(value)


def _remove(table: Any, key: str) -> None:
    """Delete a key, but not the comments that head whatever follows its table."""
    item = table[key]
    last = item[-1] if isinstance(item, AoT) else item
    tail = _take_tail(last) if isinstance(last, TomlTable) else []
    if any(isinstance(line, Comment) for line in tail) and isinstance(table, TOMLDocument):
        place = next(i for i, (_, entry) in enumerate(table.body) if entry is item)
        del table[key]
        table.body[place] = (None, Whitespace("".join(line.as_string() for line in tail)))
    else:
        del table[key]


def _update_tables(tables: AoT, old: list[dict[str, Any]], new: list[dict[str, Any]]) -> None:
    """Give each object the table, and so the comments, of the old one that it came from."""
    origin: dict[int, int] = {}
    for identity in (repr, lambda o: o.get("name"), lambda o: repr(o.get("points")), bool):
        free: dict[Any, list[int]] = {}
        for i in sorted(set(range(len(old))) - set(origin.values())):
            free.setdefault(identity(old[i]), []).append(i)
        for j, entry in enumerate(new):
            if j not in origin and identity(entry) and free.get(identity(entry)):
                origin[j] = free[identity(entry)].pop(0)

    # The parser hands the comments above a header to the table before it.
    before = list(tables)
    tails = [_take_tail(table) for table in before]
    after = []
    for j, entry in enumerate(new):
        after.append(before[origin[j]] if j in origin else _item(entry))
        if j in origin:
            _update(after[j], old[origin[j]], entry)
    for j, table in enumerate(after):
        if j == len(after) - 1:
            tail = tails[-1]
        else:
            follower = origin.get(j + 1, 0)
            tail = tails[follower - 1] if follower else [tomlkit.nl()]
        if j == 0 and origin.get(0):  # its own heading has no table before it any more
            tail = [item for item in tails[origin[0] - 1] if isinstance(item, Comment)] + tail
        for item in tail:
            table.value.append(None, item)
    del tables[:]
    tables.extend(after)


def _take_tail(table: Any) -> list[Any]:
    body, tail = table.value.body, []
    while body and isinstance(body[-1][1], Comment | Whitespace):
        tail.append(body.pop()[1])
    return tail[::-1]


def _item(value: Any) -> Any:
    if isinstance(value, dict):
        table = tomlkit.inline_table() if isinstance(value, _Inline) else tomlkit.table()
        table.update({key: _item(item) for key, item in value.items()})
        return table
    if _is_tables(value):
        tables = tomlkit.aot()
        tables.extend(_item(entry) for entry in value)
        return tables
    if isinstance(value, list) and value and isinstance(value[0], list):
        # Rows of numbers print the same in Python and in TOML. Parsing them is much quicker than
        # building an array item by item, and lets a long one be wrapped.
        rows = [", ".join(map(repr, value[i : i + 4])) for i in range(0, len(value), 4)]
        return tomlkit.array(
            f"[{rows[0]}]" if len(rows) == 1 else "[\n  " + ",\n  ".join(rows) + ",\n]"
        )
    return tomlkit.item(value)
