"""Each SDK as its users get it: built into a package, and installed where nothing else is."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

SUITE = Path(__file__).parent
LEFT_BY_TOOLS = shutil.ignore_patterns("node_modules", "dist", "__pycache__", ".*")


def run(*command: str | Path, folder: Path) -> str:
    """It must succeed."""
    done = subprocess.run(
        command, cwd=folder, capture_output=True, text=True, timeout=900, check=False
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def copy_of(sdk: str, scratch: Path) -> Path:
    return shutil.copytree(Path(os.environ["SDKS"], sdk), scratch / "source", ignore=LEFT_BY_TOOLS)


def install_wheel(scratch: Path) -> Path:
    """Gives the `python` of a new environment. The wheel is built from the source distribution."""
    source, python = copy_of("python", scratch), scratch / "venv/bin/python"
    run(sys.executable, "-m", "build", "--outdir=../dist", folder=source)
    [wheel] = scratch.glob("dist/*.whl")
    run(sys.executable, "-m", "venv", "--without-pip", "venv", folder=scratch)
    pip_install(python, wheel)
    return python


def pip_install(python: Path, package: str | Path) -> None:
    pins = Path(os.environ["SDKS"], "python/requirements.txt")
    pip = [sys.executable, "-m", "pip", f"--python={python}"]
    run(*pip, "install", f"--constraint={pins}", package, folder=SUITE)


def install_tarball(scratch: Path) -> Path:
    """Gives a new project, which has the package and the files of `typescript`."""
    source = copy_of("js", scratch)
    quietly = ["--no-audit", "--no-fund", "--ignore-scripts"]
    run("npm", "ci", *quietly, folder=source)
    run("npm", "pack", "--pack-destination=..", folder=source)
    [tarball] = scratch.glob("*.tgz")
    project: Path = shutil.copytree(SUITE / "typescript", scratch / "project")
    node_types = json.loads((SUITE / "package.json").read_text())["dependencies"]["@types/node"]
    (project / "package.json").write_text('{"private": true, "type": "module"}')
    shutil.copy(SUITE / "tsconfig.json", project)
    run("npm", "install", *quietly, tarball, f"@types/node@{node_types}", folder=project)
    return project
