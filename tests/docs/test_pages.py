"""The commands, snippets and links of the README and the manual.

A page's fenced blocks run in order, in a folder that holds a copy of the examples:

- `python` blocks share one namespace.
- In `sh` blocks, each `python -m solver` line must exit 0, or as a closing `# exit N` says.
- A `toml` block must parse, and pass `check` if it is a whole model.
- A block marked `file=NAME` is written to that file.
- A block marked `norun`, being slow or in need of users' files, is only parsed.
"""

import glob
import re
import shlex
import shutil
import tomllib
from pathlib import Path

import pytest
from markdown_it import MarkdownIt

from solver.cli import make_parser

ROOT = Path(__file__).resolve().parents[2]
MANUAL = sorted((ROOT / "docs").glob("*.md"))
PAGES = [ROOT / "README.md", *MANUAL]


def tokens(page):
    return MarkdownIt().enable("table").parse(page.read_text("utf-8"))


def links(page):
    inline = (child for token in tokens(page) for child in token.children or ())
    targets = (child.attrs.get("href") or child.attrs.get("src") for child in inline)
    return [target for target in targets if target and not re.match(r"\w+:", target)]


def anchors(page):
    parts = tokens(page)
    titles = (parts[i + 1].content for i, part in enumerate(parts) if part.type == "heading_open")
    return {re.sub(r"[^\w\- ]", "", title).lower().replace(" ", "-") for title in titles}


def solver_commands(script):
    """The arguments and the expected exit status of each."""
    for line in script.replace("\\\n", " ").splitlines():
        if found := re.match(r"(?:\$ )?\S*python3? -m solver (.*?)(?:# exit (\d+).*)?$", line):
            words = shlex.split(found[1], comments=True)
            expanded = [name for word in words for name in sorted(glob.glob(word)) or [word]]  # noqa: PTH207
            yield expanded, int(found[2] or 0)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_blocks_of_a_page_run(page, command, tmp_path, monkeypatch):
    for folder in (tmp_path, tmp_path / "resources" / "examples"):
        shutil.copytree(ROOT / "resources" / "examples", folder, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    namespace = {"__name__": "__main__"}
    for block in (token for token in tokens(page) if token.type == "fence"):
        language, *marks = block.info.split() or [""]
        text, run, place = block.content, "norun" not in marks, f"{page.name}:{block.map[0] + 1}"
        for name in (mark.removeprefix("file=") for mark in marks if mark.startswith("file=")):
            Path(name).write_text(text, "utf-8")
        if language == "python":
            code = compile(text, place, "exec")
            if run:
                exec(code, namespace)
        elif language == "toml" and "format" in tomllib.loads(text) and run:
            Path("block.toml").write_text(text, "utf-8")
            status, _, message = command("check", "block.toml")
            assert status == 0, f"{place}: {message}"
        elif language in ("sh", "bash", "console"):
            for arguments, expected in solver_commands(text):
                if run:
                    status, _, message = command(*arguments)
                    assert status == expected, f"{place}: {message}"
                else:
                    make_parser().parse_args(arguments)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_links_of_a_page_lead_somewhere(page):
    for link in links(page):
        name, _, anchor = link.partition("#")
        target = page.parent / name if name else page
        assert target.exists(), link
        assert not anchor or anchor in anchors(target), link


def test_the_readme_lists_every_page():
    assert {f"docs/{page.name}" for page in MANUAL} <= set(links(ROOT / "README.md"))


def test_the_manual_names_every_option(command):
    manual = "".join(page.read_text("utf-8") for page in MANUAL)
    for name in ("check", "solve", "batch"):
        options = set(re.findall(r"--[a-z][a-z-]*[a-z]\b(?!-)", command(name, "--help")[1]))
        assert not {option for option in options if option not in manual}
