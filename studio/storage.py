"""Where the app keeps its own files. CRUST_STUDIO_HOME moves them all."""

import os
import tempfile
from pathlib import Path

from PySide6.QtCore import QSettings, QStandardPaths


def home() -> Path:
    shared = QStandardPaths.writableLocation(QStandardPaths.StandardLocation.GenericDataLocation)
    return Path(os.environ.get("CRUST_STUDIO_HOME") or Path(shared, "crust-studio")).resolve()


def folder(name: str) -> Path:
    path = home() / name
    path.mkdir(parents=True, exist_ok=True)
    return path


def scratch() -> Path:
    """An empty folder for tables that a model will link to. Saving copies them beside it."""
    return Path(tempfile.mkdtemp(dir=folder("linked")))


def settings() -> QSettings:
    return QSettings(str(home() / "settings.ini"), QSettings.Format.IniFormat)
