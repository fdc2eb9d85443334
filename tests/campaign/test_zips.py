"""An office file is unpacked within a limit."""

import io
import zipfile

import pytest

from embercore_build import limits
from embercore_build.disk.zips import as_file, unpack
from embercore_build.errors import CampaignError


def zipped(data, method=zipfile.ZIP_DEFLATED):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", method) as archive:
        archive.writestr("word/document.xml", data)
    return file.getvalue()


def test_parts_come_back_as_they_went_in():
    parts = unpack(zipped(b"<w/>"), "a.docx")
    assert parts == {"word/document.xml": b"<w/>"} == unpack(as_file(parts).read(), "a.docx")


@pytest.mark.parametrize(
    ("data", "code"),
    [
        (zipped(bytes(2000)), "too-large"),
        (zipped(bytes(2000)).replace((2000).to_bytes(4, "little"), (20).to_bytes(4, "little")), "unreadable-file"),
        (zipped(b"<w/>", zipfile.ZIP_BZIP2), "unreadable-file"),
        (zipped(b"<w/>")[:-30], "unreadable-file"),
        (b"\xd0\xcf\x11\xe0", "old-format"),
        (b"\xd0\xcf\x11\xe0" + "EncryptedPackage".encode("utf-16-le"), "locked-file"),
    ],
    ids=["large", "understated", "bzip2", "cut short", "old", "locked"],
)
def test_what_cannot_be_unpacked_is_refused_by_name(monkeypatch, data, code):
    monkeypatch.setattr(limits, "UNPACKED_BYTES", 1000)
    with pytest.raises(CampaignError) as refused:
        unpack(data, "a.docx")
    assert [(found.code, found.file) for found in refused.value.findings] == [(code, "a.docx")]
