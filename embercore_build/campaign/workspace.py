"""embercore.yaml: the brand, models and budget that a folder of campaigns shares."""

from __future__ import annotations

from embercore_build.campaign.brand.model import BRAND
from embercore_build.campaign.plan.format import MODEL_KEYS
from embercore_build.campaign.readers.shapes import Either, Key, Object, Text, Version

WORKSPACE = Object(
    {
        "name": Key(Text(), "The workspace's name."),
        "version": Key(Version(), "The format version."),
        "brand": Key(
            Either(BRAND, Text()), "The shared brand, or its file. The default is brand.yaml beside this file."
        ),
        "templates": Key(
            Text(r"(?:\./)?templates/?", "templates"), "Shared templates are in templates/ beside this file."
        ),
        **MODEL_KEYS,
    }
)
