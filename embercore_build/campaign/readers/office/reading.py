"""What was read from a Word, PDF or Excel file: its lines, each with its page or its cells."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field

from embercore_build import limits
from embercore_build.errors import CampaignError


@dataclass(frozen=True)
class Line:
    """A line of prose, or a row of a sheet with its cells from column A on."""

    prose: str = ""
    page: int = 0
    sheet: str = ""
    row: int = 0
    cells: tuple[str, ...] = ()

    @property
    def text(self) -> str:
        # Recipes hold the hash of this, so its form must never change.
        cells = (" ".join(cell.split()).replace("|", "\\|") for cell in self.cells)
        return f"| {' | '.join(cells)} |" if self.cells else self.prose

    def place(self, words: str = "") -> str:
        """Such as "page 3" or "Prices!B4": the first cell that holds these words. Empty in a Word file."""
        if not self.cells:
            return f"page {self.page}" if self.page else ""
        holding = (index for index, cell in enumerate(self.cells) if words and words in " ".join(cell.split()))
        filled = (index for index, cell in enumerate(self.cells) if cell)
        return cell_name(self.sheet, self.row, next(holding, next(filled, 0)) + 1)


@dataclass(frozen=True)
class Reading:
    lines: tuple[Line, ...] = ()
    # What a person should know about how it was read, by the code of the warning.
    remarks: dict[str, str] = field(default_factory=dict)
    # How many rows that hold values are hidden or filtered out, by sheet.
    hidden_rows: dict[str, int] = field(default_factory=dict)

    @property
    def text(self) -> str:
        return "".join(f"{line.text}\n" for line in self.lines)

    def place_of(self, words: str, line: int | None = None) -> str:
        """Where these words are in the file. `line` is their line in `text`, if that is known."""
        lines = self.lines[line - 1 : line] if line else (each for each in self.lines if words in each.text)
        return next((each.place(words) for each in lines), "")


def cell_name(sheet: str, row: int, column: int) -> str:
    """As a spreadsheet's name box takes it."""
    letters = ""
    while column:
        column, letter = divmod(column - 1, 26)
        letters = chr(65 + letter) + letters
    return f"{sheet if sheet.isidentifier() else repr(sheet)}!{letters}{row}"


def lines_of(text: str, page: int = 0) -> list[Line]:
    return [Line(line.rstrip(), page) for line in text.strip("\n").split("\n")]


def listed(places: Iterable[object]) -> str:
    names = [str(place) for place in places]
    return ", ".join(names[:8]) + (f" and {len(names) - 8:,} more" if len(names) > 8 else "")


def refuse_much_markup(size: int, shown: str) -> None:
    """Time goes with the markup around the text, and not with the pictures that make most files large."""
    if size > limits.OFFICE_MARKUP_BYTES:
        limit = f"{limits.OFFICE_MARKUP_BYTES / 1e6:g} MB"
        message = f"Without its pictures, this file unpacks to more than the limit of {limit}. Save the part you need."
        raise CampaignError.at("too-large", message, shown)
