"""CSV files as spreadsheets save them."""

from __future__ import annotations

import csv
import io
import re
from dataclasses import dataclass

from embercore_build import limits
from embercore_build.errors import CampaignError, Finding

_DELIMITERS = ",;\t|"
_MOST_TITLE_ROWS = 10


@dataclass(frozen=True)
class Row:
    line: int
    cells: list[str]


def column_name(header: str) -> str:
    """`First Name` is `${first_name}`."""
    return re.sub(r"\W+", "_", header.casefold()).strip("_")


def read_table(
    text: str, file: str, wanted: frozenset[str], warnings: list[Finding]
) -> list[tuple[int, dict[str, str]]]:
    """Each row's line and its cells by column. `wanted` are the columns that the plan uses: they mark the header."""
    if text.startswith("```"):
        raise CampaignError.at("bad-csv", "Remove the lines of ``` around the table.", file, 1)
    delimiters = _DELIMITERS
    if declared := re.match(r'"?sep=([^"\n ])"?\n', text, re.IGNORECASE):
        text, delimiters = text[declared.end() - 1 :], declared[1]
    delimiter = max(delimiters, key=lambda candidate: _fit(text, candidate, wanted))
    rows = _rows(text, delimiter, file)
    if not rows:
        return []
    start = _header_index(rows, wanted)
    columns = _columns(rows[start], file)
    if not any(columns):
        raise CampaignError.at("bad-csv", "The header names no column. Give each a name.", file, rows[start].line)
    if len(rows) * len(columns) > limits.CSV_CELLS:
        raise _too_large(f"{limits.CSV_CELLS:,} cells. Remove the columns that the plan does not use", file)
    if wanted.isdisjoint(columns) and _stands_apart(rows[start : start + 3]):
        message = "This line is read as the header. If it is a title, delete it; if not, delete the blank row below it."
        warnings.append(Finding("warning", "ambiguous-value", message, file, rows[start].line))
    table = []
    for row in rows[start + 1 :]:
        if len(row.cells) == len(columns) and all(map(_is_heading, row.cells, columns)):
            continue
        if any(cell and (index >= len(columns) or not columns[index]) for index, cell in enumerate(row.cells)):
            message = (
                f"This row has a value under no heading (the header is line {rows[start].line}). "
                f"Name that column, or put quotes around text that has {delimiter!r} in it."
            )
            raise CampaignError.at("bad-csv", message, file, row.line)
        cells = row.cells + [""] * len(columns)
        table.append((row.line, {column: cells[index] for index, column in enumerate(columns) if column}))
    return table


def _stands_apart(rows: list[Row]) -> bool:
    """Whether a blank row follows the first of three rows, as under a title, and none the second."""
    return len(rows) == 3 and rows[1].line > rows[0].line + 1 and rows[2].line == rows[1].line + 1


def _is_heading(cell: str, column: str) -> bool:
    return column_name(cell) == column


def _too_large(what: str, file: str) -> CampaignError:
    return CampaignError.at("too-large", f"This file has more than the limit of {what}.", file)


def _rows(text: str, delimiter: str, file: str) -> list[Row]:
    if text.count(delimiter) > limits.CSV_CELLS:
        raise _too_large(f"{limits.CSV_CELLS:,} cells. Remove the rows and columns that the plan does not use", file)
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True, strict=True)
    rows, line = [], 1
    try:
        for record in reader:
            cells = [cell.replace("\u00a0", " ").strip() for cell in record]
            while cells and not cells[-1]:
                cells.pop()
            if cells:
                rows.append(Row(line, cells))
            if len(rows) > 2 * limits.INSTANCES:
                raise _too_large(f"{limits.INSTANCES:,} rows. Split it up", file)
            line = reader.line_num + 1
    except csv.Error as error:
        message = f"This row cannot be read ({error}). Check its quotes, or save the file again from a spreadsheet."
        raise CampaignError.at("bad-csv", message, file, line) from error
    return rows


def _fit(text: str, delimiter: str, wanted: frozenset[str]) -> tuple[int, float, int]:
    """How well a delimiter explains the top of the file: columns found, then rows that fit, then width."""
    try:
        sample = list(csv.reader(io.StringIO(text[:50_000]), delimiter=delimiter, skipinitialspace=True))[:60]
    except csv.Error:
        return -1, 0, 0
    rows = [Row(0, cells) for cells in sample if any(cell.strip() for cell in cells)]
    if not rows:
        return 0, 0, 0
    start = _header_index(rows, wanted)
    width = len(rows[start].cells)
    fitting = sum(len(row.cells) == width for row in rows[start:]) / len(rows) if width > 1 else 0
    return len(wanted & set(map(column_name, rows[start].cells))), fitting, width


def _header_index(rows: list[Row], wanted: frozenset[str]) -> int:
    """The first row to name the most wanted columns; failing that, the first as wide as the rows below it."""
    top = rows[: _MOST_TITLE_ROWS + 1]
    named = [len(wanted & set(map(column_name, row.cells))) for row in top]
    widths = [sum(bool(cell.strip()) for cell in row.cells) for row in rows[:60]]
    if max(named):
        return max(range(len(top)), key=lambda index: (named[index], widths[index] > 1, -index))
    usual = max(set(widths), key=lambda width: (widths.count(width), width))
    least = max(usual, 2) if max(widths) > 1 else 1
    return next((index for index in range(len(top)) if widths[index] >= least), 0)


def _columns(header: Row, file: str) -> list[str]:
    columns = [column_name(cell) for cell in header.cells]
    seen = set()
    for column in filter(None, columns):
        if column in seen:
            raise CampaignError.at("bad-csv", f'Two columns are named "{column}". Rename one.', file, header.line)
        seen.add(column)
    return columns
