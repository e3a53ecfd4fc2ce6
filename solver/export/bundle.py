"""A model together with the files that it links to."""

import shutil
from collections import Counter
from collections.abc import Iterable
from pathlib import Path

from solver.files import reported, writing
from solver.model import Model, save
from solver.model.links import linked_files, relinked


def essentials(model: Model) -> Model:
    """The model without the links that a solve never reads.

    Results get passed on, and must not carry whatever file a stranger's model points at.
    """
    settings = model.solver
    if settings.method != "paper":
        settings = settings.replace(paper=settings.paper.replace(weights=None))
    return model.replace(backdrop=None, solver=settings)


def distinct_names(
    names: Iterable[str], taken: Iterable[str] = (), suffixes: bool = True
) -> list[str]:
    """Names made different, even where letter case is ignored: a.csv, a-2.csv, ..."""
    names, used = list(names), {name.casefold() for name in taken}
    wished, counts, made = {name.casefold() for name in names}, Counter[str](), []
    for wish in names:
        stem, suffix = (Path(wish).stem, Path(wish).suffix) if suffixes else (wish, "")
        name = wish
        while name.casefold() in used or (name != wish and name.casefold() in wished):
            counts[wish] += 1
            name = f"{stem}-{counts[wish] + 1}{suffix}"
        used.add(name.casefold())
        made.append(name)
    return made


def save_with_links(model: Model, path: Path) -> None:
    """Save a copy that needs nothing outside its folder: linked files go to NAME-files/."""
    folder = path.resolve().with_name(f"{path.stem}-files")
    links = linked_files(model)
    outside = [link for link in links if link.is_file() and link.parent != folder]
    in_place = [link.name for link in links if link.parent == folder]
    names = distinct_names((link.name for link in outside), taken=in_place)
    copies = {link: folder / name for link, name in zip(outside, names, strict=True)}
    with reported(path):
        for link, copy in copies.items():
            folder.mkdir(exist_ok=True)
            with writing(copy) as scratch:
                shutil.copyfile(link, scratch)
        save(relinked(model, lambda link: copies.get(link, link)), path)
