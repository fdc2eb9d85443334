"""A step's own UTM parameters: over the brand's, and in the links of a post."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping

from embercore_build.render import urls
from embercore_build.text import placeholders
from embercore_build.text.links import find_links


def overridden(brand: Mapping[str, str], own: Mapping[str, str], values: Mapping[str, str]) -> Mapping[str, str]:
    """Key by key. One that is empty, or names a value that this link does not have, is left out."""
    if not own:
        return brand
    filled = {
        key: "" if any(placeholders.unknown_in(text, values)) else placeholders.fill(text, values)
        for key, text in own.items()
    }
    return {key.lower().removeprefix("utm_"): text for key, text in (*brand.items(), *filled.items())}


def untagged(text: str, utm: Mapping[str, str]) -> str:
    """As it was approved."""
    pairs = urls.with_utm("https://a.b", utm, ["a.b"]).partition("?")[2].split("&")
    return re.sub(rf"[?&](?:{'|'.join(map(re.escape, pairs))})", "", text) if pairs[0] else text


def tagged(text: str, utm: Mapping[str, str], sites: Iterable[str]) -> str:
    """Plain text with its links to these sites tagged. With no site named, the first link says which is the brand's."""
    spans = list(find_links(text)) if utm else []
    sites = [site for site in sites if site] or [text[start:end] for start, end in spans[:1]]
    domains = [urls.host_of(site.strip()) for site in sites]
    parts, position = [], 0
    for start, end in spans:
        link, whole = text[start:end], urls.with_scheme(text[start:end])
        # The address goes on in a merge tag.
        if not text.startswith(("{", "*|", "|"), end):
            parts += [text[position:start], urls.with_utm(whole, utm, domains)[len(whole) - len(link) :]]
            position = end
    return "".join([*parts, text[position:]])
