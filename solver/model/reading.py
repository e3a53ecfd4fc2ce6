"""From a TOML file to a Model, with errors in the user's terms."""

import re
import tomllib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from os import PathLike
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from solver.errors import InputError, Problem, did_you_mean
from solver.files import read_text
from solver.model import limits
from solver.model.base import Table, parts_of
from solver.model.migration import migrate
from solver.model.schema import FORMAT, Model, Source, describe
from solver.model.settings import Settings
from solver.units import WITH_UNIT

_DATA_FILES = (".csv", ".xlsx", ".tif", ".tiff", ".h5", ".grd", ".nc")
_TOML_HINTS = (
    (r'=\s*"[^"]*\\', "Write a path with / in place of \\."),
    (r"=\s*[-+]?\d+,\d", "Write decimals with a point."),
    (r"^[^#\"']*[“”‘’−\xa0]", "Retype its curly quotes, long minus signs or no-break spaces."),
    (r"^\s*\w+\s*=\s*(True|False)\b", "Write true and false in lower case."),
    (rf"=\s*{WITH_UNIT}\s*(#.*)?$", "Write the number alone. Its unit goes under [units]."),
    (r"^\s*\w+\s*=\s*[^\s\"'\[{#][^\"'#]*[a-z*/]", "Words and formulas need quotation marks."),
)


def load(path: str | PathLike[str]) -> Model:
    """Read a model file. Raises InputError if its form is wrong; its geometry is not checked."""
    path = Path(path)
    if path.suffix.lower() in _DATA_FILES:
        raise InputError("this is a file of data, and a model (.toml) is needed.", source=path)
    return loads(read_text(path, limits.MODEL_BYTES), path)


def loads(text: str, path: Path | None = None) -> Model:
    """Read a model from text. Linked files are found beside `path`."""
    try:
        data = tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        cause = f"this is not valid TOML: {error}.{_toml_hint(str(error), text)}"
        raise InputError(cause, source=path) from None
    if cause := _wrong_format(data.get("format")):
        raise InputError(cause, source=path)
    migrate(data)
    del data["format"]
    path = path and path.absolute()
    try:
        context = {"folder": path.parent if path else Path()}
        return Model.model_validate({"source": Source(path, text), **data}, context=context)
    except ValidationError as error:
        raise InputError(*explain(error, data), source=path) from None


def _wrong_format(version: object) -> str:
    if version is None:
        return f"a model file must begin with the line: format = {FORMAT}"
    if isinstance(version, str):
        return f'format is the text "{version[:20]}". Write its number without quotation marks.'
    if type(version) is int and version > FORMAT:
        cause = f"the file is in format {version}, and this Crust Studio reads format {FORMAT}."
        return f"{cause} Update Crust Studio to open it."
    if isinstance(version, bool) or version not in range(1, FORMAT + 1):
        return f"there is no format {str(version)[:20]}. Write: format = {FORMAT}"
    return ""


def _toml_hint(error: str, text: str) -> str:
    """The likely cause of a syntax error, from the line on which it lies."""
    place = re.search(r"at line (\d+)", error)
    if not place:
        return " The file may be cut off." if "at end of document" in error else ""
    if re.match("Cannot (overwrite|declare)", error):
        return " That key or table is given twice."
    line = text.split("\n")[int(place[1]) - 1]
    return next((f" {hint}" for sign, hint in _TOML_HINTS if re.search(sign, line)), "")


@contextmanager
def explained(root: type[Table] = Model) -> Iterator[None]:
    """Turn a wrong value for a `root` table into an InputError."""
    try:
        yield
    except ValidationError as error:
        raise InputError(*explain(error, root=root)) from None


def explain(
    error: ValidationError, data: Mapping[str, Any] | None = None, root: type[Table] = Model
) -> list[Problem]:
    """Pydantic's findings on `data`, a `root` table, as problems that name place and cause."""
    found = error.errors()
    # A misspelt key also shows as a missing one, and a bad entry as too short a list.
    misspelt = {e["loc"][:-1] for e in found if e["type"] == "extra_forbidden"}
    parents = {e["loc"][:n] for e in found for n in range(len(e["loc"]))}
    return [
        _problem(e, data or {}, root)
        for e in found
        if not (e["type"] == "missing" and e["loc"][:-1] in misspelt) and e["loc"] not in parents
    ]


def _problem(error: Mapping[str, Any], data: Mapping[str, Any], root: type[Table]) -> Problem:
    path = [step for step in error["loc"] if not str(step).startswith("<")]
    kind, value = error["type"], error["input"]
    if kind == "extra_forbidden" or (kind == "is_instance_of" and path == ["source"]):
        key = path.pop()
        known = _keys(root, path)
        hint = did_you_mean(key, known) or f" The keys here are {', '.join(known)}."
        if root is Model and key in Settings.model_fields:
            hint = " It belongs under [solver]."
        cause = f'unknown key "{key}".{hint}'
    elif kind == "missing":
        key = path.pop()
        cause = f'"{key}" is missing.' if isinstance(key, str) else "two numbers are needed."
    elif kind == "too_long" and error["ctx"]["max_length"] == 2:
        cause = f"two numbers are needed, not {len(value)}. Write decimals with a point."
    elif kind == "too_long":
        context = error["ctx"]
        cause = f"{context['actual_length'] or 'too many'} entries, over the limit of "
        cause += f"{context['max_length']:,}."
    elif kind == "tuple_type" and isinstance(value, dict) and len(path) == 1:
        cause = f"write each one under [[{path[0]}]], with double brackets."
    else:
        wanted = {
            "tuple_type": "should be a list",
            "model_type": "should be a table",
            "path_type": "should be a file's name in quotation marks",
        }.get(kind, error["msg"].removeprefix("Input ").removeprefix("Value error, "))
        cause = f"{wanted}, not {repr(value)[:60]}." if kind != "value_error" else f"{wanted}."

    table, index, place = None, None, []
    if len(path) > 1 and isinstance(path[1], int):
        table, index, *path = path
        entry = data[table][index] if table in data else {}
        name = entry.get("name", "") if isinstance(entry, dict) else ""
        place.append(describe(table, index, str(name)))
    elif path and root is Model:
        table = path[0]
    keys = ".".join(step for step in path if isinstance(step, str))
    entries = [f"entry {step + 1}" for step in path if isinstance(step, int)][:1]
    where = ", ".join(filter(None, [*place, keys, *entries]))
    return Problem(f"{where}: {cause}" if where else cause, table, index)


def _keys(table: type[Table], path: list[Any]) -> list[str]:
    for step in path:
        if isinstance(step, str):
            table = next(tables_in(table.model_fields[step].annotation))
    if table is not Model:
        return list(table.model_fields)
    return [*(name for name, field in table.model_fields.items() if not field.exclude), "format"]


def tables_in(annotation: Any) -> Iterator[type[Table]]:
    """The kinds of table that a key of this type may hold."""
    return (p for p in parts_of(annotation) if isinstance(p, type) and issubclass(p, Table))
