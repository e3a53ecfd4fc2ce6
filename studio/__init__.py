"""The desktop app: it draws, edits and shows what `solver` computes, and holds no physics."""

import os

# pyqtgraph and qtawesome would each choose a Qt binding, and prefer another if one is installed.
os.environ["PYQTGRAPH_QT_LIB"] = "PySide6"
os.environ["QT_API"] = "pyside6"

NAME = "Crust Studio"
