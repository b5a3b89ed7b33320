"""`tenon:tool` can be implemented from its WIT alone."""

from base64 import b64decode

from host import Plugin


def test_the_guest_describes_its_own_tools(described: Plugin) -> None:
    tools = described.tools()
    assert tools.keys() == {"swatch"}
    assert tools["swatch"]["description"] == "Draws a colour."
    assert tools["swatch"]["input_schema"]["required"] == ["colour"]
    assert tools["swatch"]["read_only"]


def test_a_result_has_a_value_text_and_media(described: Plugin) -> None:
    reply = described.post("swatch", colour="#ff8000").raise_for_status().json()
    text, image = reply["content"]
    assert reply["result"] == {"rgb": [255, 128, 0]}
    assert text == {"type": "text", "text": "#ff8000"}
    assert image["mime_type"] == "image/x-portable-pixmap"
    assert b64decode(image["data"]) == b"P6 1 1 255\n\xff\x80\x00"


def test_the_host_enforces_the_guests_schema(described: Plugin) -> None:
    error = described.fail(400, "swatch", colour="orange")
    assert error["code"] == "invalid_arguments"
    assert "colour" in error["message"]


def test_the_guest_can_refuse_what_its_schema_allows(described: Plugin) -> None:
    assert "black is not a colour" in described.fail(400, "swatch", colour="#000000")["message"]
