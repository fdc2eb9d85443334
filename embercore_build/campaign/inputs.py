"""inputs.yaml: the values of a plan's inputs."""

from __future__ import annotations

from collections.abc import Mapping

from yaml.nodes import MappingNode

from embercore_build import files
from embercore_build.campaign import brief, strict_yaml
from embercore_build.campaign.location import Location, yaml_file
from embercore_build.campaign.plan import Plan
from embercore_build.campaign.shapes import MapOf, Text, read_document
from embercore_build.campaign.strict_yaml import Document
from embercore_build.errors import CampaignError, Finding, suggest


def inputs_file(location: Location) -> str:
    found = yaml_file(location.folder, "inputs")
    return found.name if found else "inputs.yaml"


def read_inputs(location: Location, plan: Plan, given: Mapping[str, str], findings: list[Finding]) -> dict[str, str]:
    """Every input's text; a file's is its contents. `given` are the values from --input."""
    file, plan_file = inputs_file(location), location.plan_file.name
    document = Document(location.read(file) or "", file)
    saved = read_document(document, MapOf(Text()), "the inputs")
    findings += document.findings
    declared = [entry.name for entry in plan.inputs]
    for name in given:
        if name not in declared:
            advice = suggest(name, declared) or ' Declare it under "inputs:".'
            findings.append(Finding("error", "unknown-input", f'The plan has no input "{name}".{advice}', plan_file, 1))
    for name in saved:
        # Another plan in this folder may own the name, so only a near miss is worth a word.
        if name not in declared and (advice := suggest(name, set(declared) - set(saved), list_up_to=0)):
            message = f'The plan has no input "{name}".{advice}'
            findings.append(Finding("warning", "unknown-input", message, file, saved.lines[name]))

    values = {}
    for entry in plan.inputs:
        value = given.get(entry.name, saved.get(entry.name)) or entry.default or ""
        place = (file, saved.lines[entry.name]) if entry.name in saved.keys() - given else (plan_file, entry.line)
        if not value and entry.required:
            about = f" ({entry.description})" if entry.description else ""
            example = f"--input {entry.name}={'FILE' if entry.type == 'file' else 'TEXT'}"
            message = f'The input "{entry.name}"{about} has no value. Build with {example}, or set it in {file}.'
            findings.append(Finding("error", "missing-input", message, plan_file, entry.line))
        elif value and entry.type == "file":
            try:
                value = read_named_file(location, value, *place).strip()
            except CampaignError as error:
                findings += error.findings
        values[entry.name] = files.normalise(value).strip()
    return values


def read_named_file(location: Location, name: str, file: str, line: int | None) -> str:
    """The text of a file that line `line` of `file` names."""
    text = files.read_text(location.boundary.resolve(location.folder, name, file, line), name)
    if text is None:
        message = f'The file "{name}" does not exist. Paths start from the campaign\'s folder.'
        raise CampaignError.at("missing-file", message, file, line)
    return brief.without_comments(text, name) if name.endswith(brief.FILE) else text


def with_inputs(text: str, given: Mapping[str, str]) -> str:
    """The file's text with these values set, and its comments and other values as they were."""
    for name, value in given.items():
        document = Document(text, "inputs.yaml")
        root = document.root
        if isinstance(root, MappingNode) and root.flow_style:
            data = strict_yaml.to_data(root)
            assert isinstance(data, dict)
            return strict_yaml.dump({**data, **given})
        node = next((node for key, node in root.value if key.value == name), None) if root else None
        if node is None:
            text += strict_yaml.dump({name: value})
        elif node.value != value:
            typed = text[node.start_mark.index : node.end_mark.index]
            new = strict_yaml.scalar(value) + ("\n" if typed.endswith("\n") else "")
            text = text[: node.start_mark.index] + (new if typed else f" {new}") + text[node.end_mark.index :]
    return text
