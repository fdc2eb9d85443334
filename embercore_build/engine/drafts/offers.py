"""How new text gets from the record into the draft.

Each write here can be the last before a crash: the order leaves a state that the next build finishes from.
"""

from __future__ import annotations

from embercore_build.engine.drafts.facts import remembering
from embercore_build.engine.drafts.freshness import is_edited, offer_copy_is_edited
from embercore_build.store.hestia import StepFiles
from embercore_build.text.plain import digest
from embercore_build.values import replace


def drop_copy(files: StepFiles) -> None:
    """Before the offer changes: afterwards, its old copy would look like a hand edit."""
    if not offer_copy_is_edited(files):
        files.save_offer_copy(None)


def drop_offer(files: StepFiles) -> None:
    if files.record.offer and not files.record.offer.by:
        drop_copy(files)
        files.save_record(replace(files.record, offer=None))


def can_take(files: StepFiles) -> bool:
    """Whether the offer can go into the draft without losing a person's words."""
    offer = files.record.offer
    assert offer is not None
    if files.draft == offer.text or (files.draft is not None and offer.replaces == digest(files.draft)):
        return True
    was_offered_and_edited = files.record.written is not None and offer_copy_is_edited(files)
    return not (is_edited(files) or was_offered_and_edited or offer.by)


def take(files: StepFiles) -> None:
    record = files.record
    assert record.offer is not None
    drop_copy(files)
    files.save_draft(record.offer.text)
    # A revision can carry a value over from the text before it.
    earlier = record.written.facts if record.written else {}
    past = [(name, value) for name, value in earlier.items() if record.offer.facts.get(name) != value]
    seen = remembering(record.seen_facts, past)
    files.save_record(replace(record, written=replace(record.offer, replaces="", by=""), offer=None, seen_facts=seen))


def show(files: StepFiles) -> None:
    assert files.record.offer is not None
    if files.offer_copy is None:
        files.save_offer_copy(files.record.offer.text)
