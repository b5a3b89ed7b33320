"""docs/social.md."""

from collections.abc import AsyncIterator
from random import Random
from typing import Any

import pytest
from device import Device
from fleet_host import Host
from replies import Refused, events_in, race
from swapping import swap_under_load
from waiting import each

Pair = tuple[Device, Device]
SOUND = Random("sound").randbytes(30_000)


async def befriend(inviter: Device, guest: Device) -> None:
    invite = await inviter.call("social.invite")
    assert (await guest.call("social.accept", code=invite["code"]))["id"] == inviter.who


async def friends(device: Device) -> set[str]:
    return {it["id"] for it in await device.call("social.contacts") if it["friend"]}


async def follow(device: Device) -> AsyncIterator[Any]:
    stream = await device.connection.request("GET services/social/events?topic=message")
    return events_in(stream.chunks())


async def say(device: Device, to: str, text: str, **more: str) -> None:
    await device.call("social.send", to=to, text=text, **more)


async def speak(device: Device, to: str, request: str) -> None:
    path = f"services/social/http/voice?to={to}&mime_type=audio/ogg&request={request}"
    await (await device.connection.request(f"PUT {path}", SOUND)).read()


async def collect(device: Device) -> list[tuple[str, str | bytes]]:
    """Empties the inbox, and gives each message's sender with its text or its sound."""
    heard = []
    inbox = await device.call("social.inbox")
    for message in inbox:
        voice = message["voice"] and await device.download("social", message["voice"]["path"])
        heard.append((message["from"]["id"], voice or message["text"]))
    if inbox:
        await device.call("social.acknowledge", id=inbox[-1]["id"])
    return heard


@pytest.fixture(scope="module")
async def pairs(host: Host, fleet: list[Device]) -> list[Pair]:
    await host.enable("social")
    pairs = list(zip(fleet[::2], fleet[1::2], strict=False))
    await each(pairs, lambda pair: befriend(*pair))
    return pairs


async def test_text_and_voice_arrive_live(pairs: list[Pair]) -> None:
    async def chat(pair: Pair) -> None:
        one, other = pair
        ones_events, others_events = await follow(one), await follow(other)
        text = f'Salut, "{other.name}" <b>🦊</b>'
        await say(one, other.who, text)
        assert text not in str(await anext(others_events))
        assert await collect(other) == [(one.who, text)]
        await speak(other, one.name, "answer")
        await anext(ones_events)
        assert await collect(one) == [(other.who, SOUND)]
        # Which ends the streams.
        await each(pair, Device.reconnect)

    await each(pairs, chat)


async def test_messages_wait_for_a_device_that_is_offline(host: Host, pairs: list[Pair]) -> None:
    sender, sleeper = pairs[0]
    await sleeper.connection.drop()
    await race(*(say(sender, sleeper.who, "wake up", request="text") for _ in range(3)))
    for _ in range(2):
        await speak(sender, sleeper.who, "voice")
    host.clock.advance(days=10)
    await sleeper.connect()
    assert await collect(sleeper) == [(sender.who, "wake up"), (sender.who, SOUND)]
    assert await collect(sleeper) == []


async def test_an_invite_works_once_even_when_raced(pairs: list[Pair]) -> None:
    inviter, partner = pairs[1]
    rivals = [device for pair in pairs[-4:] for device in pair]
    code = (await inviter.call("social.invite"))["code"]
    accepted, refusals = await race(*(it.call("social.accept", code=code) for it in rivals))
    assert len(accepted) == 1
    assert all("used" in refusal for refusal in refusals), refusals
    [winner] = [it for it in rivals if inviter.who in await friends(it)]
    assert await friends(inviter) == {partner.who, winner.who}


async def test_an_invite_expires_after_ten_minutes(host: Host, pairs: list[Pair]) -> None:
    (inviter, _), (early, late) = pairs[2:4]
    first, second = [await inviter.call("social.invite") for _ in range(2)]
    assert first["expires_in"] == 600
    host.clock.advance(minutes=7)
    await early.call("social.accept", code=first["code"])
    host.clock.advance(minutes=4)
    with pytest.raises(Refused, match="expired"):
        await late.call("social.accept", code=second["code"])
    with pytest.raises(Refused, match=r"not_found|forbidden"):
        await say(late, inviter.who, "we have not met")


async def test_a_person_talks_to_a_device_by_the_command_line(
    host: Host, pairs: list[Pair]
) -> None:
    device = pairs[0][0]
    code = await host.tenon("social invite --name Ada", "ada")
    await device.call("social.accept", code=code)
    assert device.name in await host.tenon("social contacts", "ada")
    await host.tenon(f"social send {device.name} 'Dinner at six'", "ada")
    await host.tenon(f"social send {device.name} --voice {host.write('hello.ogg', SOUND)}", "ada")
    assert await collect(device) == [("ada", "Dinner at six"), ("ada", SOUND)]
    await say(device, "Ada", "Coming")
    assert "Coming" in await host.tenon("social inbox", "ada")
    assert "Coming" not in await host.tenon("social inbox")


async def test_roles_rule_a_group_and_a_removal_holds_at_once(pairs: list[Pair]) -> None:
    (owner, admin), (member, outsider) = pairs[4:6]
    await befriend(admin, member)
    group = (await owner.call("social.create_group", name="Porch"))["id"]

    async def change(by: Device, method: str, **arguments: str) -> dict[str, str]:
        members = (await by.call(f"social.{method}", group=group, **arguments))["members"]
        return {who: it["role"] for who, it in members.items()}

    await change(owner, "add_member", contact=admin.who)
    with pytest.raises(Refused, match="forbidden"):
        await change(admin, "add_member", contact=member.who)
    await change(owner, "set_role", member=admin.who, role="admin")
    roles = await change(admin, "add_member", contact=member.name)
    assert roles == {owner.who: "owner", admin.who: "admin", member.who: "member"}
    with pytest.raises(Refused, match=r"not_found|forbidden"):
        await change(owner, "add_member", contact=outsider.who)
    for by, target in (member, admin), (admin, owner), (owner, owner):
        with pytest.raises(Refused, match=r"forbidden|conflict"):
            await change(by, "remove_member", member=target.who)
    with pytest.raises(Refused, match="forbidden"):
        await change(admin, "set_role", member=member.who, role="admin")

    await speak(owner, group, "before")
    await change(admin, "remove_member", member=member.who)
    await say(owner, "Porch", "after")
    with pytest.raises(Refused, match=r"not_found|forbidden"):
        await say(member, group, "let me back")
    assert await collect(member) == [(owner.who, SOUND)]
    assert await collect(admin) == [(owner.who, SOUND), (owner.who, "after")]

    await change(owner, "set_role", member=admin.who, role="owner")
    assert await change(owner, "remove_member") == {admin.who: "owner"}


async def test_a_block_holds_from_the_next_message_also_in_groups(pairs: list[Pair]) -> None:
    (pest, victim), (bystander, _) = pairs[6:8]
    await befriend(pest, bystander)
    group = (await pest.call("social.create_group", name="Hall"))["id"]
    for device in victim, bystander:
        await pest.call("social.add_member", group=group, contact=device.who)

    await say(pest, victim.who, "before")
    await victim.call("social.block", contact=pest.who)
    with pytest.raises(Refused) as refusal:
        await say(pest, victim.who, "after")
    assert "block" not in str(refusal.value)
    await say(pest, group, "to all")
    with pytest.raises(Refused) as refusal:
        await befriend(victim, pest)
    assert "block" not in str(refusal.value)
    assert await collect(victim) == [(pest.who, "before")]
    assert await collect(bystander) == [(pest.who, "to all")]

    await victim.call("social.unblock", contact=pest.who)
    await say(pest, group, "sorry")
    assert await collect(victim) == [(pest.who, "sorry")]
    assert await friends(victim) == set()


async def test_removing_a_friend_holds_for_both(pairs: list[Pair]) -> None:
    one, other = pairs[3]
    await say(other, one.who, "before")
    await one.call("social.remove_contact", contact=other.who)
    for sender, to in (one, other), (other, one):
        with pytest.raises(Refused, match=r"not_found|forbidden"):
            await say(sender, to.who, "after")
    assert await collect(one) == [(other.who, "before")]


async def test_a_swap_loses_no_message_and_no_event(host: Host, pairs: list[Pair]) -> None:
    events = {pair: await follow(pair[1]) for pair in pairs[-4:]}

    async def pass_on(pair: Pair, number: int) -> None:
        sender, receiver = pair
        await say(sender, receiver.who, f"number {number}")
        await anext(events[pair])
        assert await collect(receiver) == [(sender.who, f"number {number}")]

    await swap_under_load(host, "social", list(events), pass_on)
