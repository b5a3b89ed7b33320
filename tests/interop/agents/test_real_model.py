"""SmolLM2 in llama.cpp's server, as an agent's model."""

import json
import os

from host import Host, parts


def test_it_calls_a_tool_and_answers_from_the_result(host: Host) -> None:
    host.tenon("plugin", "install", os.environ["WORD_COUNT_WASM"], "--name", "words")
    host.tenon("enable", "words")
    limits = ["--temperature", "0", "--max-output-tokens", "100"]
    host.add_model("smollm2", os.environ["REAL_MODEL_URL"], *limits)
    agent = host.add_agent("words_count", model="smollm2", first_tool="words_count", max_steps=4)

    events = host.complete(host.begin(agent, 'Count the words of "a tenon fits a mortise".'))
    [call], [result] = parts(events, "tool_call"), parts(events, "tool_result")
    assert json.loads(call["arguments"]) == {"text": "a tenon fits a mortise"}
    assert (result["call_id"], result["status"], result["text"]) == (call["id"], "ok", "5")
    assert "5" in parts(events, "text", "assistant")[-1]["text"]
    assert events[-1]["run"]["output_tokens"] > 0
