"""Changes to the set-up, under the feet of the other acts."""

from dataclasses import replace
from random import Random

from acts.mcp import check_echo, open_session
from client import expect
from scene import ACCOUNTS, Scene, component, word


def swap(scene: Scene, plugin: str, edition: str) -> None:
    """Installs it, and rolls it back."""
    admin, route, code = scene.admin, f"/v1/plugins/{plugin}", component(plugin, edition)
    with scene.swapping:
        admin.ask("POST", f"/v1/plugins?name={plugin}", code)
        expect(admin.read("GET", f"{route}/component"), code)
        admin.ask("POST", f"{route}/rollback", {})
        expect(admin.read("GET", f"{route}/component"), component(plugin))


def hot_swap(scene: Scene, chance: Random) -> None:
    """Between two versions that are compiled already."""
    swap(scene, chance.choice(["probe", "ledger"]), "second")


def swap_in_new_code(scene: Scene, chance: Random) -> None:
    """It has to be compiled, and pushes an old version out."""
    swap(scene, "word-count", word(chance))


def enable_and_disable(scene: Scene, chance: Random) -> None:
    name = word(chance)
    grant = {"config": {"greeting": name}, "hosts": [scene.vendor.address]}
    scene.admin.ask("POST", f"plugins/{name}", {"plugin": "probe", "grant": grant})
    expect(scene.member.call(f"{name}_config"), {"greeting": name})
    expect(scene.member.call(f"{name}_http", url=f"http://{scene.vendor.address}/")["body"], "/")
    scene.admin.ask("DELETE", f"plugins/{name}?delete_data=true")
    expect(scene.member.refusal("POST", f"tools/{name}_config", {}), (404, "not_found"))


def pass_through_workspace(scene: Scene, chance: Random) -> None:
    """It is deleted with a file, a key, a service's data and an MCP session in it."""
    name = word(chance)
    scene.admin.ask("POST", "/v1/workspaces", {"name": name})
    admin = replace(scene.admin, workspace=name)
    for plugin in ("probe", "ledger"):
        admin.ask("POST", f"plugins/{plugin}", {})
    admin.ask("PUT", "files/note", name.encode())
    expect(admin.call("probe_kv_increment", key="visits"), 1)
    admin.ask("POST", "services/ledger/methods/open", {"accounts": ACCOUNTS, "points": 5})
    expect(admin.call("ledger_balance", account=ACCOUNTS[0]), 5)
    check_echo(open_session(admin), name)
    scene.admin.ask("DELETE", f"/v1/workspaces/{name}")
    expect(admin.refusal("GET", "tools"), (404, "not_found"))
