import os

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")  # before Qt loads: tests need no display

import pytest

from solver.cli import main


@pytest.fixture
def first_round_assured(monkeypatch):
    """However slow the machine, a tiny time budget then ends a solve only between its rounds."""
    monkeypatch.setattr("solver.budget._LEAST_SECONDS", 600)


@pytest.fixture
def command(capsys):
    """Run `python -m solver` in this process. Returns the exit status, stdout and stderr."""

    def run(*arguments):
        try:
            status = main([str(argument) for argument in arguments])
        except SystemExit as stop:
            status = stop.code
        return status, *capsys.readouterr()

    return run
