"""Calls over REST that end well, badly, or not at all."""

from random import Random

from client import expect, reset_at_close
from scene import FOR_EVER_MS, Scene, endless_call, linger, word


def call(scene: Scene, chance: Random) -> None:
    text = word(chance) * chance.choice([1, 10, 5000])
    expect(scene.member.call("probe_echo", value=text), text)
    expect(scene.member.call("probe_count"), 1)
    expect(scene.member.call("word-count_count", text=f"{text} {text}"), 2)


def use_capabilities(scene: Scene, chance: Random) -> None:
    member, name = scene.member, word(chance)
    expect(member.call("probe_recurse", depth=3), 3)
    expect(
        member.call("probe_http", url=f"http://{scene.vendor.address}/{name}")["body"], f"/{name}"
    )
    member.call("probe_kv_set", key=name, value=name)
    expect(member.call("probe_kv_get", key=name), name)
    member.call("probe_kv_delete", key=name)


def trap(scene: Scene, chance: Random) -> None:
    tool, reason = chance.choice([("panic", "trap"), ("overflow", "trap"), ("fail", "error")])
    expect(scene.member.refusal("POST", f"tools/probe_{tool}", {}), (422, reason))
    expect(scene.member.refusal("POST", "tools/probe_sleep", {}), (400, "invalid_arguments"))
    expect(scene.member.refusal("POST", f"tools/{word(chance)}", {}), (404, "not_found"))


def time_out(scene: Scene, chance: Random) -> None:
    endless = {"url": f"http://{scene.vendor.address}/endless"}
    tool, arguments = chance.choice(
        [("spin", {}), ("sleep", {"ms": FOR_EVER_MS}), ("http", endless)]
    )
    expect(scene.member.refusal("POST", f"tools/hasty_{tool}", arguments), (422, "timeout"))


def drop_call(scene: Scene, chance: Random) -> None:
    tool, arguments = endless_call(chance, scene.vendor)
    with scene.member.begin("POST", f"tools/{tool}", arguments) as line:
        linger(chance)
        if chance.getrandbits(1):
            reset_at_close(line.sock)


def drop_request(scene: Scene, chance: Random) -> None:
    with scene.member.begin("POST", "tools/probe_echo", {"value": "x" * 100_000}, unsent=50_000):
        linger(chance)


def run_js(scene: Scene, chance: Random) -> None:
    number = chance.randrange(1000, 1_000_000)
    result = scene.member.call("run-js_run", code=f"{number} * 7")
    assert str(number * 7) in str(result), result


def drop_js(scene: Scene, chance: Random) -> None:
    with scene.member.begin("POST", "tools/run-js_run", {"code": "for (;;) {}"}):
        linger(chance)
