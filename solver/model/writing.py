"""From a Model to TOML. Only what has changed is rewritten, so comments and layout survive."""

import os
import tomllib
from collections.abc import MutableMapping
from difflib import SequenceMatcher
from pathlib import Path
from typing import Any

import tomlkit
from tomlkit import TOMLDocument
from tomlkit.items import AoT, Array
from tomlkit.items import Table as TomlTable

from solver.files import reported, write_text
from solver.model.base import Table
from solver.model.comments import Comments
from solver.model.links import linked_files, source_files
from solver.model.migration import migrate
from solver.model.reading import loads
from solver.model.schema import FORMAT, Grid, Model, Source, Transient
from solver.model.units import Units


def save(model: Model, path: str | os.PathLike[str]) -> Model:
    """Write a model file atomically, and return the model as it is now saved.

    Raises InputError if it cannot be written, is read-only, or is a file that the model links to.
    """
    path = Path(path).absolute()
    text = dumps(model, path.parent)
    with reported(path):
        write_text(path, text, [*linked_files(model), *source_files(model)])
    return model.replace(source=Source(path, text))


def dumps(model: Model, folder: Path | None = None) -> str:
    """The text of the model file, with linked files relative to `folder` (else absolute)."""
    source = model.source
    text = source.text or f"format = {FORMAT}\n"
    old = _plain(loads(text, source.path), source.path.parent if source.path else Path())
    new = _plain(model, folder)
    if new == old and tomllib.loads(text)["format"] == FORMAT:
        return text
    comments = Comments(text.replace("\r\n", "\n"))
    document = tomlkit.parse(comments.bare)
    migrate(document)
    _update(document, old, new)
    return comments.restored(tomlkit.dumps(document))


class _Keys(dict[str, Any]):
    """A table's keys that are not at their defaults."""

    table: Table


class _Inline(_Keys):
    """A table that is written on one line."""


def _plain(value: Any, folder: Path | None) -> Any:
    """A model's values as TOML's types, without those that are at their defaults."""
    if isinstance(value, Table):
        fields = type(value).model_fields
        keys = (_Inline if isinstance(value, Grid | Transient) else _Keys)(
            (key, _plain(item, folder))
            for key, item in value
            # A reader should never have to know a default unit.
            if isinstance(value, Units) or (item != fields[key].default and item is not None)
        )
        keys.table = value
        return keys
    if isinstance(value, tuple):
        return [_plain(item, folder) for item in value]
    if isinstance(value, Path):
        if folder and folder.resolve().anchor == value.anchor:
            value = Path(os.path.relpath(value, folder.resolve()))
        return value.as_posix()
    if isinstance(value, float):
        return int(value) if value.is_integer() and abs(value) < 1e15 else float(value)
    return value


def _is_tables(value: Any) -> bool:
    return isinstance(value, list) and bool(value) and isinstance(value[0], dict)


def _update(table: MutableMapping[str, Any], old: dict[str, Any], new: dict[str, Any]) -> None:
    changed = {key: value for key, value in new.items() if value != old.get(key)}
    for key in old.keys() - new.keys():
        # A key that is back at its default says so, which keeps its line and its comment.
        default = getattr(new.table, key) if isinstance(new, _Keys) else None
        if default is None or isinstance(table[key], AoT):
            del table[key]
        else:
            changed[key] = _plain(default, None)
    for key, value in changed.items():
        present = table.get(key)
        if isinstance(value, dict) and isinstance(present, dict):
            _update(present, old.get(key, {}), value)
        elif isinstance(present, AoT):
            _update_tables(present, old[key], value)
        elif isinstance(present, Array) and isinstance(value, list) and _is_arranged(present):
            _update_array(present, old.get(key, []), value)
        else:
            table[key] = _item(value, inline=not _has_header(table))


def _has_header(table: Any) -> bool:
    """Under dotted keys or in braces, a new header would swallow the keys that follow it."""
    headed = isinstance(table, TomlTable) and not table.is_super_table()
    return headed or isinstance(table, TOMLDocument)


def _is_arranged(array: Array) -> bool:
    """Whether it holds comments or tables, and so must be edited entry by entry."""
    return "#" in array.as_string() or (bool(array) and isinstance(array[0], dict))


def _update_array(array: Array, old: list[Any], new: list[Any]) -> None:
    """Replace only the entries that differ."""
    matcher = SequenceMatcher(None, list(map(repr, old)), list(map(repr, new)))
    for kind, first, last, start, stop in reversed(matcher.get_opcodes()):
        if kind == "equal":
            continue
        paired = min(last - first, stop - start)
        for i in reversed(range(first + paired, last)):
            del array[i]
        for i, value in enumerate(new[start:stop], first):
            if i >= first + paired:
                array.insert(i, _item(value, inline=True))
            else:
                array[i] = _item(value, inline=True)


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

    before, after = list(tables), []
    for j, entry in enumerate(new):
        after.append(before[origin[j]] if j in origin else _item(entry))
        if j in origin:
            _update(after[j], old[origin[j]], entry)
    del tables[:]
    tables.extend(after)


def _item(value: Any, inline: bool = False) -> Any:
    if isinstance(value, dict):
        inline = inline or isinstance(value, _Inline)
        table = tomlkit.inline_table() if inline else tomlkit.table()
        table.update({key: _item(item, inline) for key, item in value.items()})
        return table
    if _is_tables(value):
        tables = tomlkit.array() if inline else tomlkit.aot()
        tables.extend(_item(entry, inline) for entry in value)
        return tables
    if isinstance(value, list) and value and isinstance(value[0], list):
        # Rows of numbers print the same in Python and in TOML. Parsing them is much quicker than
        # building an array item by item, and lets a long one be wrapped.
        rows = [", ".join(map(repr, value[i : i + 4])) for i in range(0, len(value), 4)]
        wrapped = "[\n  " + ",\n  ".join(rows) + ",\n]"
        return tomlkit.array(wrapped if rows[1:] else f"[{rows[0]}]")
    return tomlkit.item(value)
