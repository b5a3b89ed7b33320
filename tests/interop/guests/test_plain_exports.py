"""Functions that know nothing of Tenon become tools, with schemas derived from their WIT."""

import json
from base64 import b64decode, b64encode

import jsonschema

from host import Plugin, tenon

TEA = {"name": "thé 🍵", "size": "small", "unit-cents": 250, "quantity": 3}
CAKE = {"name": "cake", "size": "extra-large", "unit-cents": 400}


def test_the_tools_are_the_worlds_functions_and_no_more(python: Plugin, javascript: Plugin) -> None:
    functions = {"total", "find", "reverse", "announce", "visits", "crash", "setting"}
    assert javascript.tools().keys() == functions
    # Not the `init` that componentize-py adds in order to snapshot the interpreter.
    assert python.tools().keys() == functions | {"variable", "read-file"}


def test_tools_are_described_though_the_toolchain_drops_doc_comments(plain: Plugin) -> None:
    for tool in plain.tools().values():
        assert tool["description"]
        assert tool["input_schema"]["type"] == "object"
        jsonschema.Draft202012Validator.check_schema(tool["input_schema"])


def test_records_and_lists_pass_both_ways(plain: Plugin) -> None:
    bill = plain.call("total", items=[TEA, CAKE])
    assert bill == {"names": ["thé 🍵", "cake"], "total-cents": 1150}


def test_an_option_is_its_value_or_null(plain: Plugin) -> None:
    assert plain.call("find", items=[CAKE, TEA], size="small") == TEA
    assert plain.call("find", items=[CAKE], size="small") is None


def test_large_integers_are_exact(plain: Plugin) -> None:
    bill = plain.call("total", items=[TEA | {"unit-cents": str(2**60 + 1)}])
    assert bill["total-cents"] == str(3 * (2**60 + 1))


def test_bytes_are_base64(plain: Plugin) -> None:
    data = bytes(range(256))
    assert b64decode(plain.call("reverse", data=b64encode(data).decode())) == data[::-1]


def test_err_fails_the_call_and_carries_its_value(plain: Plugin) -> None:
    error = plain.fail(422, "total", items=[CAKE, CAKE])
    assert error["code"] == "tool_failed"
    assert error["value"] == {"tag": "duplicate", "val": "cake"}


def test_a_wrong_argument_is_refused_with_its_path(plain: Plugin) -> None:
    error = plain.fail(400, "total", items=[TEA, CAKE | {"size": "huge"}])
    assert error["code"] == "invalid_arguments"
    assert "items[1].size" in error["message"]


def test_an_uncaught_exception_costs_one_call(plain: Plugin) -> None:
    assert plain.fail(422, "crash")["reason"] == "trap"
    assert plain.call("total", items=[CAKE])["total-cents"] == 400


def test_every_call_has_a_fresh_instance(plain: Plugin) -> None:
    assert [plain.call("visits") for _ in range(3)] == [1, 1, 1]


def test_what_a_guest_prints_is_captured(plain: Plugin) -> None:
    logs = plain.post("announce", news="hello").json()["logs"]
    assert logs == [
        {"level": "stdout", "message": "out: hello"},
        {"level": "stderr", "message": "err: hello"},
    ]


def test_run_needs_no_server_and_prints_the_result_alone(plain: Plugin) -> None:
    done = tenon("run", plain.component, "announce", '{"news": "hello"}')
    assert json.loads(done.stdout) is None
    assert "out: hello" in done.stderr
