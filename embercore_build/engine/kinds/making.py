"""The bytes that each kind of step puts in out/. What has not changed is read back, not rendered again."""

from __future__ import annotations

import json
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from functools import cache
from typing import Any

from embercore_build.agents.assemble.assembly import Assembled, AssemblyRequest, Product
from embercore_build.campaign.plan import graph
from embercore_build.campaign.plan.expansion import ExpandedStep
from embercore_build.campaign.plan.model import key_line
from embercore_build.campaign.plan.outputs import outputs_of
from embercore_build.campaign.sources import Sources
from embercore_build.disk import files, resources
from embercore_build.engine.outcome import Outcome
from embercore_build.engine.run import Run
from embercore_build.errors import Finding
from embercore_build.store.out import PENDING
from embercore_build.store.records import to_plain
from embercore_build.text.plain import digest
from embercore_build.version import __version__


@dataclass(frozen=True)
class Made:
    files: dict[str, bytes]
    findings: tuple[Finding, ...] = ()
    # See Entry and Outcome.
    made_from: str = ""
    sources: dict[str, str | None] = field(default_factory=dict)
    identity: str = ""
    exact_identity: str = ""


@cache
def release_digest() -> str:
    """Changes when embercore could render the same request differently."""
    folders = (resources.TEMPLATES / name for name in ("deliverables", "pages", "types"))
    contents = [files.read_bytes(folder / name, name) or b"" for folder in folders for name in files.walk(folder)]
    return digest(b"".join([__version__.encode(), *contents]).replace(b"\r\n", b"\n"))


def _digest_of(*parts: Any) -> str:
    return digest(json.dumps(parts, sort_keys=True))


def _made(run: Run, step: ExpandedStep, given: Any, settled: Any, make: Callable[[Sources], Assembled]) -> Made:
    """`settled` is what was `given`, as it stood before any formatter. None if that is the same."""
    exact = _digest_of(given)
    made_from = _digest_of(exact, release_digest())

    def made(contents: dict[str, bytes], findings: Iterable[Finding], used: dict[str, str | None]) -> Made:
        identity = _identity(exact if settled is None else _digest_of(settled), used)
        as_saved = {name: sources.as_saved.get(name, found) for name, found in used.items()}
        return Made(contents, tuple(findings), made_from, used, identity, _identity(exact, as_saved))

    entry, sources = run.out.entries.get(step.name), run.campaign.sources()
    if entry and entry.made_from == made_from and sources.still_are(entry.sources):
        found = run.out.intact(entry.pending or entry.files)
        if found is not None:
            contents = {path.removeprefix(PENDING): data for path, data in found.items()}
            return made(contents, entry.findings, entry.sources)
    sources = run.campaign.sources()
    assembled = make(sources)
    return made(dict(assembled.files), assembled.findings, dict(sorted(sources.used.items())))


def _identity(given: str, sources: dict[str, str | None]) -> str:
    # Misses are left out: a later release may look for other templates.
    return _digest_of(given, {name: found for name, found in sources.items() if found})


def _assemble(request: AssemblyRequest, sources: Sources) -> Assembled:
    from embercore_build.agents.assemble.hephaestus import assemble

    return assemble(replace(request, sources=sources))


def text_files(run: Run, outcome: Outcome) -> Made:
    """A writing or joining step's finished text, in the formats of its outputs."""
    step, data = outcome.step, (outcome.text or "").encode("utf-8", "replace")
    paths = outputs_of(step)
    others = tuple(path for path in paths if not path.casefold().endswith((".md", ".markdown")))
    if not others:
        return Made(dict.fromkeys(paths, data))
    writers = [step] if step.kind.is_writing else [run.campaign.steps[name] for name in step.feeds]
    request = AssemblyRequest(
        name=step.name,
        slug=step.slug,
        campaign=run.campaign.name,
        pieces=tuple(map(run.desk.piece, writers)),
        outputs=others,
        brand=run.campaign.kit,
        locale=step.locale,
    )

    def make(sources: Sources) -> Assembled:
        rendered = _assemble(request, sources).files
        return Assembled(files={path: rendered[path] if path in others else data for path in paths} | dict(rendered))

    settled = replace(request, pieces=tuple(run.desk.piece(writer, settled=True) for writer in writers))
    return _made(run, step, [to_plain(request), paths], [to_plain(settled), paths], make)


def _products(run: Run, step: ExpandedStep) -> tuple[Product, ...]:
    makers = [run.outcomes[name] for name in step.makers]
    return tuple(
        Product(
            step=maker.step.name,
            agent=maker.step.agent,
            type=maker.step.type,
            files={path: run.out.read(path) or b"" for path in (maker.entry.files if maker.entry else ())},
        )
        for maker in makers
    )


def _identities(run: Run, step: ExpandedStep, *, exact: bool) -> list[Any]:
    def identity(maker: Outcome) -> str:
        if exact:
            return maker.exact_identity or (maker.content if maker.text is None else digest(maker.text))
        return maker.identity or maker.content

    makers = [run.outcomes[name] for name in step.makers]
    return [(maker.step.name, identity(maker), outputs_of(maker.step)) for maker in makers]


def deliverable(run: Run, step: ExpandedStep) -> Made:
    request = run.desk.assembly_request(step)
    is_kit = step.deliverable.is_kit

    def make(sources: Sources) -> Assembled:
        return _assemble(replace(request, products=_products(run, step)) if is_kit else request, sources)

    def given(request: AssemblyRequest, exact: bool) -> list[Any]:
        return [to_plain(request), _identities(run, step, exact=exact) if is_kit else []]

    is_formatted = any(run.desk.settled(name) != run.desk.draft_of(name) for name in step.feeds)
    settled = run.desk.assembly_request(step, settled=True) if is_formatted else request
    return _made(run, step, given(request, True), given(settled, False) if is_formatted or is_kit else None, make)


def placed(run: Run, step: ExpandedStep, findings: tuple[Finding, ...]) -> list[Finding]:
    """A finding about no file in particular is shown at its step in the plan."""
    return [f if f.file else replace(f, file=run.campaign.plan_file, line=key_line(step)) for f in findings]


def archive(run: Run, step: ExpandedStep) -> Made:
    """A Hestia step: what its dependencies produced, with the approvals that it rests on."""
    approvals = _approvals(run, step)

    def make(_: Sources) -> Assembled:
        from embercore_build.render.archive import zip_bytes

        contents = {path: data for product in _products(run, step) for path, data in product.files.items()}
        listed = [{"path": path, "hash": digest(data)} for path, data in contents.items()]
        record = {"version": 1, "campaign": run.campaign.name, "files": listed, "approvals": approvals}
        as_json = (json.dumps(record, indent=2, ensure_ascii=False) + "\n").encode()
        lines = [f"# {step.name}", "", *(f"- {path}" for path in contents), "", "## Approvals", ""]
        lines += [f"- {a['step']}: {a['status']} {a['by']}".rstrip() for a in approvals] or ["None were needed."]
        listing_name = "embercore-approvals.json" if "approvals.json" in contents else "approvals.json"
        forms = {"json": as_json, "md": "\n".join([*lines, ""]).encode()}
        zipped = zip_bytes({**contents, listing_name: as_json})
        return Assembled(files={path: forms.get(path.rpartition(".")[2].lower(), zipped) for path in outputs_of(step)})

    given, settled = (
        [run.campaign.name, step.name, step.outputs, _identities(run, step, exact=exact), approvals]
        for exact in (True, False)
    )
    return _made(run, step, given, settled, make)


def _approvals(run: Run, step: ExpandedStep) -> list[dict[str, Any]]:
    upstream = graph.with_ancestors(run.graph, step.depends_on)
    approvals = []
    for name in sorted(upstream):
        outcome, checkpoint = run.outcomes[name], run.desk.files[name].checkpoint
        if outcome.gate and checkpoint:
            decision = checkpoint.decision
            is_approved = outcome.gate == "approved"
            who = {"by": decision.approved_by, "at": decision.approved_at, "roles": dict(decision.signed)}
            signature = who if is_approved else dict.fromkeys(who, "")
            approvals.append({"step": name, "status": outcome.gate, "content": outcome.content, **signature})
    return approvals
