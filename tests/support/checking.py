"""Checks a draft against a standard that a test gives as keywords."""

from dataclasses import fields

from embercore_build.campaign.brand.model import BrandRules
from embercore_build.campaign.plan.model import Constraints
from embercore_build.checks.run import CODES, check_draft
from embercore_build.checks.standard import Standard


def standard(**settings):
    def part(kind):
        return kind(**{field.name: settings.pop(field.name) for field in fields(kind) if field.name in settings})

    constraints, rules = part(Constraints), part(BrandRules)
    return Standard(constraints=constraints, rules=rules, **settings)


def findings(text, **settings):
    found = check_draft(text, standard(**settings))
    assert all(finding.code in CODES for finding in found), found
    return found


def codes(text, **settings):
    return [finding.code for finding in findings(text, **settings)]


def places(text, **settings):
    return [(finding.code, finding.line) for finding in findings(text, **settings)]
