"""Shorthand for the tests of the model layer."""

import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from embercore_build.errors import ModelError
from embercore_build.llm.model import Request

OPENAI = "openai/gpt-6.2-sol"
ANTHROPIC = "anthropic/claude-sonnet-5-5"
GEMINI = "gemini/gemini-3.8-flash"
OLLAMA = "ollama/llama3.2"
EVERY_WIRE = [OPENAI, ANTHROPIC, GEMINI, OLLAMA]
SUBJECT = {
    "type": "object",
    "properties": {"subject": {"type": "string"}},
    "required": ["subject"],
    "additionalProperties": False,
}


def request(prompt="Announce Fern.", system="You write copy.", **more):
    return Request(system=system, prompt=prompt, **more)


def in_turn(*answers):
    """A `respond` function that gives these answers in order, and then repeats the last."""
    left = list(answers)
    return lambda seen: left.pop(0) if len(left) > 1 else left[0]


def ask_at_once(session, prompts):
    """Each answer, or the error in its place."""

    def ask(prompt):
        try:
            return session.ask(request(prompt), str)
        except ModelError as error:
            return error

    with ThreadPoolExecutor(len(prompts)) as pool:
        return list(pool.map(ask, prompts))


def run_python(code):
    start = (
        "import sys, threading\nfrom embercore_build.llm.gateway import Gateway\nfrom tests.llm.asking import request\n"
    )
    root = Path(__file__).parents[2]
    return subprocess.run([sys.executable, "-c", start + code], cwd=root, capture_output=True, text=True, timeout=120)
