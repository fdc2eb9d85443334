"""The rows of an Excel file as its sheets display them: formatted, and without what is hidden."""

from __future__ import annotations

import copy
import warnings
from collections.abc import Iterator
from typing import Any

import openpyxl
from openpyxl.utils import get_column_letter
from openpyxl.utils.cell import coordinate_to_tuple, range_boundaries

from embercore_build import limits
from embercore_build.campaign.readers.office.number_formats import Display
from embercore_build.campaign.readers.office.parts import is_on, markup_parts, parsed, written
from embercore_build.campaign.readers.office.reading import Line, Reading, cell_name, listed
from embercore_build.disk.zips import as_file
from embercore_build.errors import CampaignError, Finding

# openpyxl reads fast only in a mode that tells neither, so cells are given these as their error value beforehand.
_NO_VALUE, _HIDDEN_ROW = "#EMBERCORE-NO-VALUE", "#EMBERCORE-HIDDEN-ROW"
_LAST_COLUMN = 16_384


def read(data: bytes, shown: str, locale: str) -> Reading:
    parts = markup_parts(data, shown, limits.OFFICE_MARKUP_BYTES)
    # Programs that cannot calculate store 0 for a formula, and ask Excel to do it.
    is_uncalculated = b'fullCalcOnLoad="1"' in parts.get("xl/workbook.xml", b"")
    for name, part in parts.items():
        if name.endswith(".xml") and part and (root := parsed(part)).tag.endswith("}worksheet"):
            _keep_what_shows(root, is_uncalculated, shown)
            parts[name] = written(root)
    with warnings.catch_warnings(action="ignore"):
        book = openpyxl.load_workbook(as_file(parts), read_only=True, data_only=True, keep_links=False)
        return _reading(book, Display(locale, book.epoch), shown)


def _reading(book: Any, display: Display, shown: str) -> Reading:
    lines: list[Line] = []
    missing, errors, hidden, count = [], [], dict[str, int](), 0
    for sheet in (sheet for sheet in book.worksheets if sheet.sheet_state == "visible"):
        rows = []
        sheet.reset_dimensions()
        for number, row in enumerate(sheet.iter_rows(), 1):
            _refuse_too_many(count := count + len(row), shown)
            if row and row[0].value == _HIDDEN_ROW:
                hidden[sheet.title] = hidden.get(sheet.title, 0) + 1
                continue
            for cell in (cell for cell in row if cell.data_type == "e"):
                place = cell_name(sheet.title, number, cell.column)
                if cell.value == _NO_VALUE:
                    message = f"{place} has a formula with no stored value. Open the file in a spreadsheet and save it."
                    missing.append(Finding("error", "no-stored-value", message, shown, number, cell.column))
                else:
                    errors.append(f"{place} ({cell.value})")
            cells = ["" if cell.value is None else display.of(cell.value, cell.number_format) for cell in row]
            while cells and not cells[-1]:
                cells.pop()
            rows += [Line(sheet=sheet.title, row=number, cells=tuple(cells))] if cells else []
        lines += [Line(), Line(" ".join(["##", *sheet.title.split()])), Line(), *rows] if rows else []
    if missing:
        raise CampaignError.of(missing[:10])
    remark = f"A formula shows an error in {listed(errors)}, and is read so. Mend it in the spreadsheet."
    return Reading(tuple(lines[1:]), {"cell-error": remark} if errors else {}, hidden)


def _refuse_too_many(count: int, shown: str) -> None:
    if count > limits.CSV_CELLS:
        message = f"This file has more than the limit of {limits.CSV_CELLS:,} cells. Remove those that are not needed."
        raise CampaignError.at("too-large", message, shown)


def _keep_what_shows(sheet: Any, is_uncalculated: bool, shown: str) -> None:
    """Leaves the sheet with its visible values, and nothing that openpyxl would take time over."""
    hidden = bytearray(_LAST_COLUMN + 1)
    for span in sheet.iterfind("{*}cols/{*}col"):
        if is_on(span.get("hidden")) or float(span.get("width", 1)) == 0:
            first, last = int(span.get("min")), min(int(span.get("max")), _LAST_COLUMN)
            hidden[first : last + 1] = b"\1" * (last + 1 - first)
    merges = _merges(sheet, shown)
    # By row and column: the cells that another covers, with what shows there.
    covered: dict[int, dict[int, Any]] = {}
    data, number = sheet.find("{*}sheetData"), 0
    for row in data:
        number = int(row.get("r", number + 1))
        cells = dict(_by_column(row))
        for left, right, bottom in merges.get(number, ()):
            for each in range(number, bottom + 1):
                # A value that spans rows is that of each row.
                spanning = {left: copy.copy(cells.get(left))}
                covered.setdefault(each, {}).update(dict.fromkeys(range(left, right + 1)) | spanning)
        shows = []
        for column, cell in sorted((cells | covered.pop(number, {})).items()):
            if cell is not None and len(cell) and not hidden[column]:
                cell.set("r", f"{get_column_letter(column)}{number}")
                shows.append(_marked(cell, _NO_VALUE) if _lacks_value(cell, is_uncalculated) else cell)
        if shows and (is_on(row.get("hidden")) or float(row.get("ht", 1)) == 0):
            shows = [_marked(copy.copy(shows[0]), _HIDDEN_ROW)]
            shows[0].set("r", f"A{number}")
        row[:] = shows
        row.attrib.clear()
        row.set("r", str(number))
    for unwanted in [*(row for row in data if not len(row)), *(part for part in sheet if part is not data)]:
        unwanted.clear()
        unwanted.getparent().remove(unwanted)


def _by_column(row: Any) -> Iterator[tuple[int, Any]]:
    column = 0
    for cell in row.iterfind("{*}c"):
        column = coordinate_to_tuple(cell.get("r"))[1] if cell.get("r") else column + 1
        yield column, cell


def _merges(sheet: Any, shown: str) -> dict[int, list[tuple[int, int, int]]]:
    """By top row: the first and last column and the last row of each block of merged cells."""
    merges, count = dict[int, list[tuple[int, int, int]]](), 0
    for merge in sheet.iterfind("{*}mergeCells/{*}mergeCell"):
        left, top, right, bottom = range_boundaries(merge.get("ref"))
        _refuse_too_many(count := count + (right - left + 1) * (bottom - top + 1), shown)
        merges.setdefault(top, []).append((left, right, bottom))
    return merges


def _lacks_value(cell: Any, is_uncalculated: bool) -> bool:
    if cell.find("{*}f") is None:
        return False
    value = cell.findtext("{*}v")
    return value is None or (not value and cell.get("t") != "str") or (is_uncalculated and value == "0")


def _marked(cell: Any, mark: str) -> Any:
    cell[:] = [cell.makeelement(cell.tag.removesuffix("c") + "v")]
    cell[0].text = mark
    cell.set("t", "e")
    return cell
