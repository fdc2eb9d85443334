"""Writes the review page, and nothing else."""

from __future__ import annotations

import os
from pathlib import Path

from embercore_build import limits
from embercore_build.actions.building import dry_run
from embercore_build.campaign.location import Location
from embercore_build.disk import files
from embercore_build.engine.approval.showing import note_shown
from embercore_build.engine.options import Options
from embercore_build.engine.reporting import report_of
from embercore_build.errors import CampaignError
from embercore_build.report.model import Report
from embercore_build.report.pages.review import review_page

_STATE_FOLDERS = ("drafts", "checkpoints", "records", "out", ".embercore")
_SHARED_FOLDERS = ("templates", "assets", "guides")
_MARKS = (b"<title>For review: ", b'<span class="wordmark">')


def write_review_page(location: Location, file: str) -> Report:
    """It replaces an earlier review page, but no other file."""
    path = Path(os.path.realpath(file))
    if path.suffix.casefold() not in (".html", ".htm"):
        raise _refusal(f'"{file}" is no name for a page.')
    with files.observing() as read:
        run = dry_run(location, Options(checks_every_draft=True))
        report = report_of(run)
        page = review_page(report, report.read)
    own = [location.folder / f"{location.prefix}{name}" for name in _STATE_FOLDERS]
    own += [folder / name for folder in location.folders for name in _SHARED_FOLDERS]
    if str(path) in read or any(path.is_relative_to(os.path.realpath(folder)) for folder in own):
        raise _refusal(f'"{file}" would be among the campaign\'s own files.')
    present = files.read_bytes(path, file, 20 * limits.ASSET_BYTES)
    if present and not all(mark in present for mark in _MARKS):
        raise _refusal(f'"{file}" is there already, and is not a review page.')
    files.overwrite(path, page, file)
    note_shown(
        run.desk, (o for o in run.outcomes.values() if o.finished.content and (o.state == "waiting" or o.is_undecided))
    )
    return report


def _refusal(problem: str) -> CampaignError:
    return CampaignError.at("bad-usage", f"{problem} Choose another, as in: --html review.html")
