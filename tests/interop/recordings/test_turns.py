"""The comparison of turns, held to requests that the vendors really accepted."""

import json
import re

import pytest

from recordings import Recording, name_of, of_kind
from turns import assert_carried_back

TWO_TURNS = [recording for recording in of_kind("answer") if len(recording.exchanges) > 1]
# The recorded client of this one quotes an item's id where it should quote the call's.
ACCEPTED = [r for r in TWO_TURNS if r.name != "openai-responses/tool-call-then-text"]
OPAQUE = re.compile(r'"(signature|thoughtSignature|encrypted_content)":')


@pytest.mark.parametrize("recording", ACCEPTED, ids=name_of)
def test_the_recorded_second_request_passes(recording: Recording) -> None:
    first, second = recording.exchanges
    assert_carried_back(recording.provider, first, second.request)


@pytest.mark.parametrize(
    "recording", [r for r in ACCEPTED if OPAQUE.search(r.exchanges[0].body)], ids=name_of
)
def test_it_fails_without_its_opaque_data(recording: Recording) -> None:
    first, second = recording.exchanges
    stripped = json.loads(OPAQUE.sub('"other":', json.dumps(second.request)))
    with pytest.raises(AssertionError):
        assert_carried_back(recording.provider, first, stripped)
