"""Column headings and the units written in them: `Ve (mm/yr)`, `depth_km`, `rho [g/cm³]`."""

import re
import unicodedata
from dataclasses import dataclass

from solver.units import UNITS

_PER = r"(?:\s*/\s*|[\s_.]*per[\s_]*|[\s_.]*)"
_INVERSE = r"(?:\^?-1)?"
_PREFIXES = {"km": "kilo", "m": "", "cm": "centi", "mm": "milli"}
_METRE = {name: rf"(?:{name}|{prefix}met(?:er|re)s?)" for name, prefix in _PREFIXES.items()}
_SPELLINGS = {
    **{
        f"{n}/yr": rf"{_METRE[n]}(?:{_PER}(?:yr|year)|[/ _][ay]){_INVERSE}"
        for n in ("m", "cm", "mm")
    },
    **{
        f"{n}/s": rf"{_METRE[n]}(?:{_PER}(?<!metre)(?<!meter)(?:s|sec)){_INVERSE}"
        for n in ("km", "m")
    },
    **_METRE,
    **{name: name.lower() for name, (dimension, _) in UNITS.items() if dimension == "modulus"},
    "Pa": rf"pa|n{_PER}m\^?-?2",
    "dyn/cm2": rf"dyne?s?{_PER}cm\^?-?2",
    "ft": "ft|feet",
    "mi": "mi|miles?",
    "g/cm3": rf"gm?{_PER}(?:cm\^?-?3|cc)",
    "kg/m3": rf"kg{_PER}m\^?-?3",
    "deg": "deg|degrees?|°",
}
_ANY = "|".join(f"(?:{spelling})" for spelling in _SPELLINGS.values())
_SUFFIX = re.compile(rf"(.+?)[\s_/,]+(?:in\s+)?({_ANY})")
_BRACKETS = re.compile(r"(.*?)[(\[]([^(\[]*)[)\]]")
_MENTION = re.compile(rf"(?<![a-z0-9/])({_ANY})(?![a-z0-9/])")


@dataclass(frozen=True)
class Heading:
    text: str  # as it is written
    key: str  # its letters and digits in lower case, without the unit
    unit: str | None  # a key of UNITS

    @classmethod
    def of(cls, text: str) -> "Heading":
        plain = _plain(text[:200])
        name, unit = plain, None
        if match := _BRACKETS.fullmatch(plain) or _SUFFIX.fullmatch(plain):
            name, unit = match[1], _unit_among(match[2])
        return cls(text.strip(), re.sub(r"[\W_]", "", name), unit)

    @property
    def unknown_unit(self) -> bool:
        """Whether its brackets hold a unit that is not in UNITS, such as 10^9 Pa or in/yr."""
        match = None if self.unit else _BRACKETS.fullmatch(_plain(self.text[:200]))
        return bool(match and re.search(r"/|10|\de\d", match[2]))


def unit_named(text: str) -> str | None:
    """The key of UNITS for a unit as someone spells it."""
    plain = _plain(text).strip("()[] ")
    return next((name for name, form in _SPELLINGS.items() if re.fullmatch(form, plain)), None)


def _unit_among(words: str) -> str | None:
    """The unit in `mm/yr`, `1σ, mm/yr` or `km from the fault`, but none in `100 km`."""
    for part in re.split("[,;]", words):
        mentioned = [] if re.search(r"(?<![a-z\d])\d", part) else units_mentioned(part)
        if unit := unit_named(part) or (mentioned[0] if len(mentioned) == 1 else None):
            return unit
    return None


def units_mentioned(text: str) -> list[str]:
    """The units that a piece of prose names, in order."""
    return [unit for word in _MENTION.findall(_plain(text)) if (unit := unit_named(word))]


def _plain(text: str) -> str:
    return unicodedata.normalize("NFKC", text).replace("−", "-").strip().lower()
