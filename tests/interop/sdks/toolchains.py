"""Go and Dart, from `PATH`. Their SDKs are source, which a project takes by its folder."""

import os
import shutil
from pathlib import Path

import pytest

from packages import LEFT_BY_TOOLS, SUITE, run

# Where both projects expect the root of the repository.
ROOT = "../../../.."


def go_project(scratch: Path) -> Path:
    os.environ.update(GOPROXY="off", GOTOOLCHAIN="local", GOWORK="off", GOFLAGS="-buildvcs=false")
    return copy_project("go", scratch)


def dart_project(scratch: Path) -> Path:
    os.environ.update(DART_SUPPRESS_ANALYTICS="true", PUB_CACHE=str(scratch / "pub"))
    project = copy_project("dart", scratch)
    for package in project, sdk_of(project):
        run("dart", "pub", "get", "--offline", folder=package)
    return project


def copy_project(language: str, scratch: Path) -> Path:
    """The copies lie as in the repository, since they name each other by relative paths."""
    if not shutil.which(language):
        pytest.skip(f"`{language}` is not on PATH")
    project = scratch / "tests/interop/sdks" / language
    shutil.copytree(SUITE / language, project, ignore=LEFT_BY_TOOLS)
    shutil.copytree(Path(os.environ["SDKS"], language), sdk_of(project), ignore=LEFT_BY_TOOLS)
    (scratch / "docs").mkdir()
    shutil.copy(Path(os.environ["DOCS"], "peer-vectors.json"), scratch / "docs")
    return project


def sdk_of(project: Path) -> Path:
    return (project / ROOT / "sdk" / project.name).resolve()


def build_go(project: Path, package: str) -> Path:
    program = project / "bin" / package
    run("go", "build", "-o", program, f"./{package}", folder=project)
    return program


def dart_for_node(project: Path, source: str) -> Path:
    """Compiles it as for a browser, whose `self` is all that Node.js lacks."""
    script = project / "build/main.cjs"
    run("dart", "compile", "js", f"--output={script}", source, folder=project)
    script.write_text(f"globalThis.self = globalThis;\n{script.read_text()}")
    return script
