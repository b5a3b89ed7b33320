"""The `python` driver, built and installed as its page says, and `run-python` on top of it."""

import json
import os
import shutil
from pathlib import Path
from typing import Any

import pytest

from host import Host


@pytest.fixture(scope="module")
def component(host: Host, tmp_path_factory: pytest.TempPathFactory) -> Path:
    built = Path(os.environ.get("TENON_PLUGINS", os.devnull), "python.wasm")
    if built.exists():
        return built
    project = tmp_path_factory.mktemp("driver") / "python"
    source = Path(os.environ["REPOSITORY"], "plugins/sandboxes/python")
    shutil.copytree(source, project, ignore=shutil.ignore_patterns(".tenon", "*.wasm"))
    host.tenon("plugin", "build", str(project))
    return project / "python.wasm"


@pytest.fixture(scope="module", autouse=True)
def _enabled(host: Host, component: Path) -> None:
    host.tenon("plugin", "install", str(component))
    host.tenon("enable", "python", "--yes", "--allow-tool", "time_*")
    host.tenon("enable", "run-python", "--yes")
    host.tenon("enable", "time", "--yes")


def printed(host: Host, code: str) -> str:
    return str(host.call("run-python_run", code=code)["stdout"])


def run(host: Host, script: str, **more: Any) -> Any:
    lease = host.ask("POST", "/sandboxes", {"drivers": ["python"]})
    return host.ask("POST", f"/sandboxes/{lease['id']}/exec", {"script": script, **more})


def test_it_keeps_the_contract(host: Host, component: Path) -> None:
    assert "cases passed" in host.tenon("plugin", "test", str(component))


@pytest.mark.parametrize(
    ("code", "output"),
    [
        ("x = 6\nx * 7", "42\n"),
        ("'é'", "'é'\n"),
        ("print('once')", "once\n"),
        ("", ""),
        ("\ufeffif True:\r\n    print(__name__)\r\n", "__main__\n"),
        ("import sys; _ = sys.stdout.buffer.write(b'no line')", "no line"),
        ("import atexit; _ = atexit.register(print, 'last')", "last\n"),
        ("import os; os.getcwd(), dict(os.environ)", "('/workspace', {})\n"),
        ("import pickle\nclass A: pass\ntype(pickle.loads(pickle.dumps(A()))) is A", "True\n"),
    ],
)
def test_a_script_prints(host: Host, code: str, output: str) -> None:
    assert printed(host, code) == output


def test_the_standard_library_is_there(host: Host) -> None:
    code = """
import argparse, csv, dataclasses, decimal, difflib, email.mime.text, fractions, gzip, hashlib
import html.parser, logging, statistics, tarfile, tomllib, unittest.mock, uuid, zipfile
import datetime, xml.etree.ElementTree as xml
print(gzip.decompress(gzip.compress(b'z')), 'я'.encode('koi8-r'), xml.fromstring('<a/>').tag)
print(datetime.datetime.strptime('2020', '%Y').year, hashlib.sha256(b'').hexdigest()[:4])
"""
    assert printed(host, code) == "b'z' b'\\xd1' a\n2020 e3b0\n"


def test_each_run_has_its_own_seed_and_names(host: Host) -> None:
    code = "import random; assert not hasattr(random, 'x'); random.x = 1; random.random()"
    assert printed(host, code) != printed(host, code)


def test_a_traceback_has_only_the_script(host: Host) -> None:
    ran = run(host, "def f():\n    raise ValueError('no')\nprint('before')\nf()")
    assert (ran["exit_code"], ran["stdout"]) == (1, "before\n")
    assert [line for line in ran["stderr"].splitlines() if "^" not in line] == [
        "Traceback (most recent call last):",
        '  File "script.py", line 4, in <module>',
        "    f()",
        '  File "script.py", line 2, in f',
        "    raise ValueError('no')",
        "ValueError: no",
    ]


@pytest.mark.parametrize(
    ("code", "words"),
    [
        ("1 +", "SyntaxError"),
        ("exit('why')", "why"),
        ("import numpy", "No module named 'numpy'"),
        ("def f(): f()\nf()", "RecursionError"),
        ("x = []\nwhile True: x.append(bytes(1 << 24))", "emory"),
        ("open('/etc/passwd')", "FileNotFoundError"),
        ("while True: pass", "time limit"),
    ],
)
def test_a_failure_says_why(host: Host, code: str, words: str) -> None:
    failure = host.failure("run-python_run", code=code, timeout_seconds=3)
    assert words in failure
    assert "trapped" not in failure


def test_files_last_and_can_be_imported(host: Host) -> None:
    printed(host, "import os; os.mkdir('a'); f = open('a/plugin.py', 'w'); f.write('X = 7')")
    assert run(host, "import plugin; plugin.X", folder="a")["stdout"] == "7\n"


def test_a_script_calls_the_tools_of_its_grant(host: Host) -> None:
    assert json.loads(printed(host, "import json; print(json.dumps(tools.time_now()))"))
    code = "try: tools.files_read(path='a')\nexcept tools.Error as error: print(error.code)"
    assert printed(host, code) == "forbidden\n"
