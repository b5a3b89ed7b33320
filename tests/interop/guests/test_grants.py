"""A guest's own standard library reaches what was granted, and nothing before that."""

from host import Plugin, tenon, workspace


def test_config_arrives_through_wasi_config(plain: Plugin) -> None:
    assert plain.call("setting", key="greeting") is None
    tenon("enable", plain.name, "--config", "greeting=hello")
    assert plain.call("setting", key="greeting") == "hello"


def test_config_is_the_whole_environment(python: Plugin) -> None:
    tenon("enable", python.name, "--config", "REGION=north")
    assert python.call("variable", name="REGION") == "north"
    assert python.call("variable", name="PATH") is None


def test_workspace_files_are_readable_once_granted(python: Plugin) -> None:
    workspace.put("/files/note.txt", content="crème brûlée").raise_for_status()
    python.fail(422, "read-file", path="/workspace/note.txt")
    tenon("enable", python.name, "--allow-files", "read")
    assert python.call("read-file", path="/workspace/note.txt") == "crème brûlée"
