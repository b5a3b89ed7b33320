"""Embeddings through the official Python client."""

from host import client, plain


def test_the_default_encoding_which_is_base64() -> None:
    # The client's own types do not allow for the text that it asks for and then decodes.
    lenient = client.with_options(_extra_kwargs={"_strict_response_validation": False})
    reply = lenient.embeddings.create(model=plain(), input=["four", "eight ch"])
    assert [item.embedding for item in reply.data] == [[4, 2, 1, 0.5], [8, 4, 2, 1]]
    assert [item.index for item in reply.data] == [0, 1]
    assert reply.usage.prompt_tokens == 2


def test_floats_of_a_chosen_size() -> None:
    reply = client.embeddings.create(
        model=plain(), input="four", dimensions=2, encoding_format="float"
    )
    assert [item.embedding for item in reply.data] == [[4, 2]]
