"""The run in the OpenAI Agents SDK: `baseline.py BASE_URL KEY INSTRUCTIONS QUESTION ANSWER`.

For each number on its input it makes that many runs, and prints their median in microseconds.
"""

import statistics
import sys
import time

import uvloop
from agents import Agent, OpenAIChatCompletionsModel, Runner, function_tool, set_tracing_disabled
from openai import AsyncOpenAI, DefaultAioHttpClient

STEPS = 5


# Asynchronous, or the SDK would hand each call to a thread.
@function_tool
async def words_count(text: str) -> int:
    """Counts the whitespace-separated words of a text."""
    return len(text.split())


async def main(base_url: str, key: str, instructions: str, question: str, answer: str) -> None:
    set_tracing_disabled(True)
    transport = DefaultAioHttpClient(trust_env=False)
    async with AsyncOpenAI(base_url=base_url, api_key=key, http_client=transport) as client:
        model = OpenAIChatCompletionsModel("gpt-4o-mini", client)
        agent = Agent(name="counter", instructions=instructions, model=model, tools=[words_count])

        async def microseconds() -> float:
            start = time.perf_counter()
            result = await Runner.run(agent, question)
            elapsed = time.perf_counter() - start
            assert (result.final_output, len(result.raw_responses)) == (answer, STEPS), result
            return elapsed * 1e6

        for line in sys.stdin:
            print(statistics.median([await microseconds() for _ in range(int(line))]), flush=True)


if __name__ == "__main__":
    uvloop.run(main(*sys.argv[1:]))
