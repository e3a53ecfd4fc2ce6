"""Keeping the comments above a table's header with that table.

A TOML parser hands them to the table before, so they would be deleted or moved with the wrong
object. They are lifted out while the text is edited, and a tag on the header marks their place.
"""

import re

_TAG = " #crust-studio-header-"
_ASIDE = r"(?:^[ \t]*(?:#.*)?\n)"  # a blank line or a comment
# Each run of such lines is matched once, with the header or the end of the text if either follows.
_HEADED = re.compile(
    rf"""(?m)(?P<above>{_ASIDE}*+)(?:"""
    r"""(?P<header>^[ \t]*\[\[?[ \t]*["']?[a-z][\w."' \t]*\]\]?[ \t]*(?:#.*)?$)|(?P<end>\Z)|^.+)"""
)
# Comments that touch the keys before them, paragraphs apart, and comments that touch the header.
_PARTS = re.compile(r"(?m)((?:^[ \t]*#.*\n)*+(?=[ \t]*\n))?((?s:.*)^[ \t]*\n)?((?s:.*))")


class Comments:
    """`bare` is the text without the comments between tables, and `restored` puts them back."""

    def __init__(self, text: str) -> None:
        self._apart: list[str] = []
        self._own: list[str] = []
        self._last = ""
        self.bare = _HEADED.sub(self._lift, text.removesuffix("\n") + "\n")

    def _lift(self, match: re.Match[str]) -> str:
        if not match["header"] and (match["end"] is None or not match["above"]):
            return match[0]
        parts = _PARTS.fullmatch(match["above"])
        assert parts
        trailing, apart, own = parts.groups("")
        if not match["header"]:
            self._last = apart + own if apart else ""
            return trailing if apart else own
        self._apart.append(apart)
        self._own.append(own)
        return f"{trailing}{match['header']}{_TAG}{len(self._own) - 1}"

    def restored(self, text: str) -> str:
        """A deleted table takes its own comments along; a paragraph apart goes to the next one."""
        kept = set(map(int, re.findall(rf"{_TAG}(\d+)", text)))
        above, orphans = {}, ""
        for index, (apart, own) in enumerate(zip(self._apart, self._own, strict=True)):
            if index in kept:
                above[index], orphans = orphans + apart + own, ""
            elif apart.strip():
                orphans += apart.rstrip() + "\n"

        def put_back(match: re.Match[str]) -> str:
            if not match["header"]:
                return match[0]
            header, _, index = match["header"].partition(_TAG)
            trailing = match["above"].rstrip() + "\n" if match["above"].strip() else ""
            return trailing + (above[int(index)] if index else "\n") + header

        return (_HEADED.sub(put_back, text).rstrip() + "\n" + orphans + self._last).rstrip() + "\n"
