"""A student whose answers depend on its instruction, and a teacher that reads the cases."""

import json
import re
import sys

import pytest

needs_gepa = pytest.mark.skipif(sys.version_info >= (3, 15), reason="gepa has no release for it")
TOOLS = ("eslint", "prisma", "vitest", "cypress", "storybook", "turbo", "biome", "knip", "wrangler")


def student(prompt):
    """It starts a tool with whatever its instruction names in backticks, and else with npx."""
    instruction, _, rest = prompt.partition("<sources>")
    runner = re.search(r"`(.+?)`", instruction)
    tool = re.search(r"<question>\n.* (\w+)\?", rest)[1]
    return json.dumps(
        {"answer": f"Run {runner[1] if runner else 'npx'} {tool}", "confidence": "high"}
    )


def teacher(prompt):
    """It states what the expected answers start with."""
    runner = re.search(r"Expected: Run (.+) \w+", prompt)[1]
    return json.dumps({"instruction": f"Answer briefly. Tools here start with `{runner}`."})


def turn_on(world, server, teaches=teacher):
    server.reply = lambda prompt: (teaches if "<instruction>" in prompt else student)(prompt)
    world.json("config", "models.student", server.url)
    world.json("config", "models.daily_calls", 200)


def ask(world, tool):
    return world.json("advisor", "ask", f"How do I start {tool}?")


def correct(world, tools=TOOLS[:6], runner=lambda tool: "pnpm exec"):
    for tool in tools:
        ask(world, tool)
        world.json("advisor", "feedback", 0.1, "--comment", f"Run {runner(tool)} {tool}")
