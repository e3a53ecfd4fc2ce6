"""Remake the pictures of the window in docs/images, by using it with the mouse.

python docs/screenshots.py
"""

import os
import sys
import tempfile
from pathlib import Path

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
DOCS = Path(__file__).resolve().parent
sys.path.insert(0, str(DOCS.parent))

import numpy as np  # noqa: E402
from PySide6.QtTest import QTest  # noqa: E402

from studio import theme  # noqa: E402
from tests.studio import driving as user  # noqa: E402


def save(window, name):
    user.settle(window)
    QTest.qWait(100)
    assert window.grab().save(str(DOCS / "images" / f"{name}.png"), quality=0)


def overview(window):
    user.load(window, "basin")
    user.push(window, "Half-space")
    user.push(window, "Verify")
    user.click(window, 2 - 9.4j)
    save(window, "window")


def tutorial(window):
    """The steps of tutorial-drawing.md."""
    user.press(window, "Ctrl+N")
    user.push(window, "Ground")
    x = np.linspace(-20, 8, 50)
    user.drag(window, *(x + 3.5j * np.cos((x + 6) / 28 * np.pi) ** 2))
    user.push(window, "Fault")
    user.click(window, -6 + 3.5j)
    user.click(window, -4 - 5j)
    user.double_click(window, 3 - 13j)
    user.choose(window.properties.page.slip.kind, "Elliptical")
    user.type_into(window.properties.page.slip.value, "2")
    user.push(window, "Paint")
    user.drag(window, 9, 25)
    user.drag(window, 12 - 2j, 17 - 3j, 22 - 2j)
    user.hover(window, 24 - 8j)
    save(window, "drawing-paint")

    theme.apply("Dark")
    user.push(window, "Select")
    user.choose(window.views.field, "Stress xz")
    user.click(window, -4 - 5j)
    window.raise_panel("Stress")
    save(window, "drawing-stress")


def main():
    with tempfile.TemporaryDirectory() as home:
        os.environ["CRUST_STUDIO_HOME"] = home
        with user.own_window(1280, 760, prepare=lambda: theme.apply("Light")) as window:
            QTest.qWait(100)
            overview(window)
            tutorial(window)


if __name__ == "__main__":
    main()
