"""What a deliverable must not share with its other languages, and how a page points to them."""

from __future__ import annotations

from embercore_build.agents.assemble.assembly import Language
from embercore_build.agents.assemble.job import Job, one_line
from embercore_build.render import locales, urls


def _address(typed: str) -> str:
    url = urls.with_scheme(urls.safe_url(one_line(typed)))
    return url if urls.is_remote(url) else ""


def _original(job: Job) -> Language | None:
    """Unless it is in this language: two countries may share a page and its words."""
    for first in job.request.languages[:1]:
        own, other = (locales.language_tag(each).partition("-")[0].lower() for each in (job.locale, first.locale))
        return first if own != other else None
    return None


def canonical_address(job: Job, typed: str) -> str:
    """None, rather than another language's, which would have search engines drop this page."""
    address, original = _address(typed), _original(job)
    if address and original and address == _address(original.page_url):
        message = f"The page in {job.locale} has the page_url of the one in {original.locale}, so it goes without."
        job.warn("shared-page-url", f"{message} Write page_url: ${{page}}, with a value of that fact for each locale.")
        return ""
    return address


def alternates(job: Job, own_address: str) -> list[dict[str, str]]:
    """For hreflang: every language that has an address of its own, this one included."""
    by_address: dict[str, str] = {}
    for language in job.request.languages:
        if address := _address(language.page_url):
            by_address.setdefault(address, locales.language_tag(language.locale))
    if len(by_address) < 2 or own_address not in by_address:
        return []
    links = [{"lang": tag, "url": address} for address, tag in by_address.items()]
    return [*links, {"lang": "x-default", "url": links[0]["url"]}]


def warn_of_alt_texts(job: Job) -> None:
    if not (original := _original(job)):
        return
    own = [asset.alt for asset in job.declared("image")] + [job.content.get("image_alt")]
    for alt in own:
        if alt and alt in original.alt_texts and alt != job.brand.company_name:
            message = f'In {job.locale}, an image has the alt text of {original.locale}: "{alt[:60]}".'
            job.warn("untranslated-alt", f"{message} Write alt: ${{name}}, with a value of that fact for each locale.")
