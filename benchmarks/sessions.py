"""Time calls in a process that stays open: the Python API, and the MCP server through the SDK's client.

python benchmarks/sessions.py DATA_DIR REPOSITORY CHUNK_ID
"""

import os
import statistics
import sys
import time
from pathlib import Path

import anyio
from mcp import Client, StdioServerParameters
from timing import FANO, rows

from fano_git.api import Knowledge


async def report(name, call, arguments):
    """The first call, which loads everything, is not counted."""
    seconds = []
    for argument in arguments:
        start = time.perf_counter()
        await call(argument)
        seconds.append(time.perf_counter() - start)
    median, slow = statistics.median(seconds[1:]), statistics.quantiles(seconds[1:], n=20)[-1]
    print(f"  {name:34} {median * 1000:7.1f} ms; 95% within {slow * 1000:.0f}", flush=True)


async def main(data, root, chunk):
    queries = [row["text"] for row in rows(Path(data) / "scifact" / "queries.jsonl")][:101]
    jobs = {"search": ("query", queries), **dict.fromkeys(["show", "why", "impact"], ("id", [chunk] * 21))}
    knowledge = Knowledge(root)
    server = StdioServerParameters(command=FANO[0], args=[*FANO[1:], "-C", root, "mcp"], env=dict(os.environ))
    for name, (_, arguments) in jobs.items():

        async def directly(argument, name=name):
            getattr(knowledge, name)(argument)

        await report(f"API: {name}", directly, arguments)
    async with Client(server) as client:
        for name, (parameter, arguments) in jobs.items():

            async def remotely(argument, name=name, parameter=parameter):
                assert not (await client.call_tool(name, {parameter: argument})).is_error

            await report(f"MCP: {name}", remotely, arguments)


if __name__ == "__main__":
    anyio.run(main, *sys.argv[1:])
