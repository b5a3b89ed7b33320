"""Builds the plugin in the current folder: `python build.py OUTPUT.wasm`."""

import importlib
import os
import re
import shutil
import subprocess
import sys
import sysconfig
import traceback
from pathlib import Path

SDK = Path(__file__).resolve().parent
CONTRACTS = SDK.parents[2] / "wit"
# Each package comes after those that it uses.
WIT = [
    CONTRACTS / "host",
    CONTRACTS / "tool",
    CONTRACTS / "wasi-config",
    CONTRACTS / "wasi-keyvalue",
    CONTRACTS / "wasi-logging",
    *(SDK / "wit" / f"{name}.wit" for name in ["io", "clocks", "http", "world"]),
]
DRIVER_WIT = [CONTRACTS / "host", CONTRACTS / "sandbox", SDK / "wit" / "driver.wit"]


class BuildError(Exception):
    """Its message is all that the author sees."""


def is_driver(project: Path) -> bool:
    # Not at the top, so that an older Python gets as far as being told that it is too old.
    import tomllib

    manifest = project / "plugin.toml"
    text = manifest.read_text(encoding="utf-8-sig") if manifest.is_file() else ""
    driver = tomllib.loads(text).get("driver")
    if driver is not None and driver.get("place") != "wasm":
        raise BuildError('a driver in Python has `place = "wasm"`\nhint: write any other in Rust')
    return driver is not None


def check(project: Path) -> None:
    """Imports the plugin here, since componentize-py takes many seconds to reach a mistake."""
    if sys.version_info < (3, 11):  # noqa: UP036
        raise BuildError(
            f"the SDK needs Python 3.11 or later, and this is {sys.version.split()[0]}"
        )
    if not (project / "plugin.py").is_file():
        raise BuildError(f"there is no plugin.py in {project}")
    sys.dont_write_bytecode = True
    from tenon_plugin._registry import DefinitionError, describe_all

    sys.path.insert(0, str(project))
    has_tools = not is_driver(project)
    try:
        plugin = importlib.import_module("plugin")
        if has_tools:
            describe_all()
        elif not callable(getattr(plugin, "run", None)):
            raise DefinitionError("a driver's plugin.py defines `run(job: Job) -> int`")
    except DefinitionError as error:
        raise BuildError(str(error).replace(f"{project}{os.sep}", "")) from None
    except (Exception, SystemExit) as error:  # noqa: BLE001
        raise BuildError(explain_import(error).replace(f"{project}{os.sep}", "")) from None


def explain_import(error: BaseException) -> str:
    frames = traceback.extract_tb(error.__traceback__)
    machinery = (str(SDK), "<frozen", sysconfig.get_path("stdlib"))
    theirs = [frame for frame in frames if not frame.filename.startswith(machinery)]
    lines = [*traceback.format_list(theirs), *traceback.format_exception_only(error)]
    if isinstance(error, ModuleNotFoundError):
        lines.append("hint: if it comes from a package, add that to requirements.txt")
    return "cannot import plugin.py\n" + "".join(lines).rstrip()


def componentize(project: Path, output: str) -> None:
    program = shutil.which("componentize-py", path=sysconfig.get_path("scripts"))
    if program is None:
        raise BuildError("componentize-py is not installed\nhint: add it to requirements.txt")
    if is_driver(project):
        world, wit, module = "tenon:python-driver/driver", DRIVER_WIT, "_driver_component"
    else:
        world, wit, module = "tenon:python/plugin", WIT, "_component"
    command = [program, f"--world={world}", *(f"--wit-path={path}" for path in wit)]
    # The project is first, so that the guest finds it at `_snapshot.PROJECT`.
    command += ["componentize", f"--python-path={project}", f"--python-path={SDK}"]
    command += [f"tenon_plugin.{module}", f"--output={output}"]
    # Packages come from VIRTUAL_ENV, which the author's shell may have set to another.
    environment = os.environ | {"VIRTUAL_ENV": sys.prefix, "RUST_LIB_BACKTRACE": "0"}
    done = subprocess.run(
        command, env=environment, capture_output=True, errors="replace", check=False
    )
    if done.returncode != 0:
        raise BuildError(explain_componentize(done.stderr) or f"{program} was stopped")


def explain_componentize(stderr: str) -> str:
    """Takes the guest's own traceback out of the two that are wrapped around it."""
    cause = stderr.split("AssertionError: ", 1)[-1]
    _, found, guest = cause.rpartition("Traceback (most recent call last):\n")
    if not found:
        return cause.strip()
    guest = guest.split("\nCaused by:")[0].rstrip()
    guest = re.sub(r'  File "(/1/|/python/importlib/|<frozen ).*\n(    .*\n)*', "", guest)
    message = "cannot import plugin.py in WebAssembly\n" + guest.replace('File "/0/', 'File "')
    if "ModuleNotFoundError" in guest:
        message += "\nhint: native code, such as `ssl` or a compiled package, cannot run there"
    elif "environ" in guest:
        message += "\nhint: settings exist only during a call, so read them within a tool"
    return message


def main() -> None:
    if len(sys.argv) != 2:
        sys.exit("usage: build.py OUTPUT.wasm")
    project, output = Path.cwd(), Path(sys.argv[1]).absolute()
    try:
        check(project)
        componentize(project, str(output))
    except BuildError as error:
        sys.exit(f"error: {error}")


if __name__ == "__main__":
    main()
