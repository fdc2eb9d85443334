"""From a plan's steps to the ordinary steps that run: `for_each` and `translate` expanded, inputs filled in."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from embercore_build import limits
from embercore_build.campaign import graph, names, placeholders
from embercore_build.campaign.brief import Brief
from embercore_build.campaign.deliverables import infer_type
from embercore_build.campaign.instances import InstanceReader
from embercore_build.campaign.plan import PLATFORM_ALIASES, PLATFORMS, Plan, Step, is_writing, key_line
from embercore_build.campaign.plan_format import LOCALE_PATTERN
from embercore_build.campaign.plan_rules import followed_by, step_graph
from embercore_build.campaign.spreadsheet import column_name
from embercore_build.errors import CampaignError, Finding, suggest

_COLLECTIONS = ("campaign-kit", "social-pack")


@dataclass(frozen=True, kw_only=True)
class ExpandedStep(Step):
    """A step with its inputs filled in. `depends_on` holds the names of other expanded steps."""

    slug: str
    # The step as the plan has it.
    planned: Step
    # The instance's key and its own inputs, under `for_each`.
    key: str | None = None
    values: Mapping[str, str] = field(default_factory=dict)
    follows: bool = False
    translation_of: str | None = None
    # The nearest writing steps upstream, and the nearest steps of any kind that make files.
    feeds: tuple[str, ...] = ()
    makers: tuple[str, ...] = ()


def texts_of(step: Step) -> Iterator[tuple[str, str]]:
    """The key and text of everything in a step that can hold a placeholder."""
    constraints = step.constraints
    for key, texts in (
        ("prompt", (step.prompt,)),
        ("tone", (step.tone,)),
        ("audience", (step.audience,)),
        ("constraints", (constraints.platform, constraints.cta_text, *constraints.keywords)),
        ("locale", (step.locale,)),
        ("context", step.context),
        ("outputs", step.outputs),
        ("template", (step.template,)),
        ("assets", [text for asset in step.assets for text in (asset.path, asset.alt)]),
    ):
        yield from ((key, text) for text in texts if text)
    yield from ((f"content.{key}", text) for key, text in step.content.items())


def names_used(step: Step) -> frozenset[str]:
    return frozenset(name for _, text in texts_of(step) for name in placeholders.names_in(text))


class Expansion:
    def __init__(self, plan: Plan, file: str, brief: Brief, inputs: Mapping[str, str], reader: InstanceReader) -> None:
        self._file, self._brief, self._inputs, self._reader = file, brief, inputs, reader
        self.findings: list[Finding] = []
        self.steps: dict[str, ExpandedStep] = {}
        self._by_slug = {names.slug(step.name): step for step in plan.steps}
        self._graph = step_graph(self._by_slug)
        # For each planned step: its instances, their translations, and both by the keys that a follower takes.
        self._instances: dict[str, list[str]] = {}
        self._translations: dict[str, list[str]] = {}
        self._by_key: dict[str, dict[str, ExpandedStep]] = {}
        self._origin: dict[str, str] = {}
        for slug in graph.in_order(self._graph):
            self._instances[slug], self._translations[slug], self._by_key[slug] = [], [], {}
            try:
                self._expand(slug, self._by_slug[slug])
            except CampaignError as error:
                self.findings += error.findings
            if len(self.steps) > limits.STEPS:
                message = f"With its instances the plan has more than the limit of {limits.STEPS:,} steps. Split it up."
                raise CampaignError.at("too-large", message, file, key_line(self._by_slug[slug]))

    def _report(self, step: Step, key: str, code: str, message: str) -> None:
        self.findings.append(Finding("error", code, message, self._file, key_line(step, key)))

    def _expand(self, slug: str, step: Step) -> None:
        used = names_used(step)
        followed = followed_by(step, self._by_slug)
        followed_slug = names.slug(followed.name) if followed else None
        self._origin[slug] = self._origin[followed_slug] if followed_slug else slug
        instances: Mapping[Any, Mapping[str, str]] = {None: {}}
        if followed_slug:
            assert followed is not None
            if followed.for_each is None and not followed.translate:
                message = f'"{followed.name}" has no instances to follow. Put it under "depends_on" instead.'
                self._report(step, "for_each", "bad-for-each", message)
            instances = {key: instance.values for key, instance in self._by_key[followed_slug].items()}
        elif step.for_each is not None:
            instances = self._reader.read(step, used - self._inputs.keys() - self._brief.facts.keys())
        # A step all of whose dependencies came to nothing has nothing to build on.
        if self._graph[slug] and not any(self._instances[dependency] for dependency in self._graph[slug]):
            return
        for key, values in instances.items():
            values = {**{name: values[column_name(name)] for name in used if column_name(name) in values}, **values}
            reported = len(self.findings)
            self._add_instance(slug, step, key, values, is_filled=bool(used))
            if len(self.findings) > reported or len(self.steps) > limits.STEPS:
                break

    def _dependencies(self, slug: str, key: str | None, with_translations: bool) -> tuple[str, ...]:
        found = []
        for dependency in self._graph[slug]:
            if key in self._by_key[dependency] and self._origin[dependency] == self._origin[slug]:
                found.append(self._by_key[dependency][key].name)
            else:
                found += self._instances[dependency] + (self._translations[dependency] if with_translations else [])
        return tuple(found)

    def _add_instance(self, slug: str, step: Step, key: str | None, values: Mapping[str, str], is_filled: bool) -> None:
        # One email cannot be in three languages, so only steps that collect things get translations unasked.
        collects = step.agent in ("Hermes", "Hestia") or step.type in _COLLECTIONS
        depends_on = self._dependencies(slug, key, collects)
        upstream = [self.steps[name] for name in depends_on]
        feeds = _unique(name for other in upstream for name in ((other.name,) if is_writing(other) else other.feeds))
        makers = _unique(
            name for other in upstream for name in (other.makers if other.agent == "Hermes" else (other.name,))
        )
        fields = {**vars(step), **(self._filled(step, {**self._inputs, **values}) if is_filled else {})}
        fields["locale"] = self._locale(step, fields["locale"] or values.get("locale"), feeds)
        fields["constraints"] = self._with_platform(step, fields["constraints"], values)
        if key is not None:
            fields["name"] = f"{step.name}/{key}"
            pairs = zip(step.outputs, fields["outputs"], strict=True)
            fields["outputs"] = tuple(_for_instance(path, key) if path == typed else path for typed, path in pairs)
        if step.agent == "Hephaestus" and not step.type:
            fields["type"] = infer_type(fields["template"], [self.steps[name].type for name in makers])
        instance = ExpandedStep(
            **{**fields, "depends_on": depends_on},
            slug=slug if key is None else f"{slug}/{key}",
            planned=step,
            key=key,
            values=values,
            follows=self._origin[slug] != slug,
            feeds=feeds,
            makers=makers,
        )
        if is_filled:
            self._check_placeholders(instance)
        self._register(instance, self._instances[slug])
        if key is not None or step.translate:
            self._by_key[slug][key or names.slug(instance.locale or "source")] = instance
        for locale in step.translate:
            self._add_translation(slug, instance, locale)

    def _add_translation(self, slug: str, source: ExpandedStep, locale: str) -> None:
        if names.slug(locale) == names.slug(source.locale or ""):
            return
        key = "-".join(filter(None, (source.key, names.slug(locale))))
        translation = replace(
            source,
            name=f"{source.planned.name}/{key}",
            slug=f"{slug}/{key}",
            key=key,
            locale=locale,
            values={**source.values, "locale": locale},
            translation_of=source.name,
            depends_on=(source.name,),
            feeds=(source.name,),
            makers=(source.name,),
            manual=False,
            context=(),
            outputs=tuple(_for_instance(path, names.slug(locale)) for path in source.outputs),
            # Keywords, the call to action and word counts were set for the source's language.
            constraints=replace(source.constraints, keywords=(), cta_text=None, min_words=None, max_words=None),
        )
        self._register(translation, self._translations[slug])
        self._by_key[slug][key] = translation

    def _register(self, step: ExpandedStep, family: list[str]) -> None:
        if step.name in self.steps:
            message = f'Two steps would be named "{step.name}". Rename one, or remove the repeated value.'
            self._report(step, "name", "duplicate-name", message)
            return
        self.steps[step.name] = step
        family.append(step.name)

    def _filled(self, step: Step, values: Mapping[str, str]) -> dict[str, Any]:
        def fill(text: Any) -> Any:
            return text and placeholders.fill(text, values, final=False)

        constraints = step.constraints
        return {
            **{key: fill(getattr(step, key)) for key in ("prompt", "tone", "audience", "locale", "template")},
            **{key: tuple(map(fill, getattr(step, key))) for key in ("context", "outputs")},
            "content": {key: fill(text) for key, text in step.content.items()},
            "assets": tuple(replace(asset, path=fill(asset.path), alt=fill(asset.alt)) for asset in step.assets),
            "constraints": replace(
                constraints,
                platform=fill(constraints.platform),
                cta_text=fill(constraints.cta_text),
                keywords=tuple(filter(None, map(fill, constraints.keywords))),
            ),
        }

    def _locale(self, step: Step, given: str | None, feeds: tuple[str, ...]) -> str | None:
        if given and "${" not in given and not re.fullmatch(LOCALE_PATTERN, given):
            message = f'The locale "{given[:40]}" should be a language code such as en-US or de.'
            self._report(step, "locale" if step.locale else "for_each", "wrong-value", message)
        if given or is_writing(step):
            return given or self._brief.locale
        upstream = [self.steps[name] for name in feeds]
        locales = {other.locale for other in upstream if other.agent == "Apollo"}
        return locales.pop() if len(locales) == 1 else self._brief.locale

    def _with_platform(self, step: Step, constraints: Any, values: Mapping[str, str]) -> Any:
        given = constraints.platform or (values.get("platform") if step.type in ("social", "ad") else None)
        if not given or "${" in given:
            return constraints
        platform = PLATFORM_ALIASES.get(given.casefold(), given.casefold())
        if platform not in PLATFORMS:
            self._report(
                step, "constraints", "unknown-platform", f'Unknown platform "{given}".{suggest(given, PLATFORMS)}'
            )
        return replace(constraints, platform=platform)

    def _check_placeholders(self, step: ExpandedStep) -> None:
        inputs = {**self._inputs, **step.values}
        known = {**self._brief.facts_for(step.locale), **inputs}
        for key, text in texts_of(step.planned):
            takes_facts = key in ("prompt", "tone", "audience", "constraints") or key.startswith("content.")
            for name, _ in placeholders.unknown_in(text, known if takes_facts else inputs):
                if name in known:
                    message = f'"{key}" can use inputs but not facts. Declare "{name}" under "inputs:" instead.'
                elif name in self._brief.facts:
                    message = f'The fact "{name}" has no value for {step.locale}. Add one in brief.md.'
                else:
                    advice = suggest(name, known) or ' Add it under "facts:" in brief.md or "inputs:" in the plan.'
                    message = f'"${{{name}}}" in "{step.planned.name}" is no fact or input.{advice}'
                self._report(step, key, "unknown-placeholder", message)


def _unique(found: Iterator[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(found))


def _for_instance(path: str, key: str) -> str:
    stem, extension = posixpath.splitext(path)
    return f"{stem}/{key}{extension}"
