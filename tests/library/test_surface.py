"""All that is public stays supported, so a change to it must be deliberate: it shows in surface.txt."""

import ast
import dataclasses
import inspect
import re
import subprocess
import sys
from pathlib import Path

import pytest

import embercore_build


def _signature(function):
    text = str(inspect.signature(function)).replace("'", "")
    return re.sub(r"= [A-Z]\w+\(.*?\)(?=[,)])", "= ...", text)


def describe(name):
    value = getattr(embercore_build, name)
    if not inspect.isclass(value):
        yield f"{name}{_signature(value)}" if inspect.isfunction(value) else name
        return
    yield f"class {name}({value.__base__.__name__})"
    if dataclasses.is_dataclass(value):
        yield from (f"    {field.name}: {field.type}" for field in dataclasses.fields(value))
    for member in vars(value):
        if isinstance(vars(value)[member], property):
            yield f"    {member}"
        elif inspect.isroutine(found := getattr(value, member, None)):
            is_constructor = member == "__init__" and not dataclasses.is_dataclass(value)
            if is_constructor or not member.startswith("_"):
                yield f"    {member}{_signature(found)}"


def surface():
    return "".join(f"{line}\n" for name in embercore_build.__all__ for line in describe(name))


def test_the_names_and_signatures_are_as_pinned():
    assert surface() == Path(__file__).with_name("surface.txt").read_text("utf-8")


def test_type_checkers_see_the_same_names():
    tree = ast.parse(inspect.getsource(embercore_build))
    block = next(node for node in tree.body if isinstance(node, ast.If))

    assert {alias.name for line in block.body for alias in line.names} == set(dir(embercore_build))
    assert Path(embercore_build.__file__).with_name("py.typed").exists()


def test_importing_the_package_imports_nothing_else():
    code = "import sys; before = set(sys.modules); import embercore_build; print(*set(sys.modules) - before)"
    folder = Path(embercore_build.__file__).parents[1]
    imported = subprocess.run([sys.executable, "-S", "-c", code], cwd=folder, capture_output=True, text=True)

    assert imported.stdout == "embercore_build\n"


def test_a_misspelt_name_is_an_ordinary_error():
    with pytest.raises(ImportError):
        from embercore_build import Hermez  # noqa: F401
