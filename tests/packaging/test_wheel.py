import configparser
import os
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
PACKAGES = ("solver", "studio", "resources")


def test_the_wheel_holds_every_file_and_works_outside_the_checkout(tmp_path):
    source, site = tmp_path / "source", tmp_path / "site"
    unwanted = shutil.ignore_patterns("__pycache__", ".*")
    for package in PACKAGES:
        shutil.copytree(ROOT / package, source / package, ignore=unwanted)
    files = {path.relative_to(source).as_posix() for path in source.rglob("*") if path.is_file()}
    for name in ("pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(ROOT / name, source)
    offline = ("--no-deps", "--no-index", "--no-build-isolation")
    build = [sys.executable, "-m", "pip", "wheel", "--quiet", *offline, "-w", tmp_path, source]
    subprocess.run(build, check=True)
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        assert {name for name in wheel.namelist() if ".dist-info/" not in name} == files
        wheel.extractall(site)

    code = "import resources; print(resources.examples()[0].path, resources.ICON, sep='\\n')"
    found = subprocess.check_output(
        [sys.executable, "-c", code], cwd=tmp_path, env={**os.environ, "PYTHONPATH": str(site)}
    )
    for path in map(Path, found.decode().splitlines()):
        assert path.is_file()
        assert path.is_relative_to(site.resolve())

    declared = configparser.ConfigParser(interpolation=None)
    declared.read([*site.glob("*/entry_points.txt"), ROOT / "packaging" / "crust-studio.desktop"])
    assert declared["Desktop Entry"]["Exec"].split()[0] in declared["gui_scripts"]
    assert f"resources/icons/{declared['Desktop Entry']['Icon']}.svg" in files
