"""Finds prices, percentages and dates in prose, in a form that compares equal however they were written."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from decimal import Decimal
from typing import Literal, NamedTuple

# ("$", 29), ("%", 20), or ("date", year, month, day) with 0 for a part that is not given.
Meaning = tuple[str, Decimal] | tuple[str, int, int, int]


class Figure(NamedTuple):
    kind: Literal["price", "percentage", "date"]
    start: int
    end: int
    # More than one where the writing is ambiguous, as in 3/4/2027.
    meanings: tuple[Meaning, ...]


_CURRENCY_NAMES = {
    "$": "$ USD CAD AUD NZD SGD HKD MXN BRL dollar dollars US-Dollar dólares dollari ドル 美元",
    "€": "€ EUR euro euros ユーロ 欧元",
    "£": "£ GBP ポンド",
    "¥": "¥ ￥ JPY CNY RMB yen yuan 円 元",
    "₹": "₹ INR rupees",
    "₩": "₩ KRW 원",
    "CHF": "CHF Franken francs",
    "kr": "kr SEK NOK DKK",
    "zł": "zł PLN",
    "₽": "₽ RUB",
    "₺": "₺",
    "¢": "¢ cent cents centimes",
    "%": "% ％ percent Prozent procent パーセント",
}
_UNITS = {name.lower(): unit for unit, names in _CURRENCY_NAMES.items() for name in names.split()}
_UNITS |= {"＄": "$"} | dict.fromkeys(("per cent", "pour cent", "por ciento", "por cento", "per cento"), "%")
_SCALE_NAMES = {
    10**3: "k thousand tausend 千",
    10**4: "万 만",
    10**6: "m mm million millions millionen mio mio. millones",
    10**8: "億 亿",
    10**9: "b bn billion milliard milliards milliarde milliarden mrd mrd.",
}
_SCALES = {name: scale for scale, names in _SCALE_NAMES.items() for name in names.split()}
# English, German, French, Spanish, Italian, Portuguese and Dutch.
_MONTH_NAMES = (
    "january jan januar jänner janvier janv enero gennaio janeiro januari",
    "february feb februar février févr febrero febbraio fevereiro februari",
    "march mar märz mär mars marzo março maart",
    "april apr avril avr abril aprile",
    "may mai mayo maggio maio mei",
    "june jun juni juin junio giugno junho",
    "july jul juli juillet juil julio luglio julho",
    "august aug août agosto augustus",
    "september sep sept septembre septiembre settembre setembro",
    "october oct oktober okt octobre octubre ottobre outubro",
    "november nov novembre noviembre novembro",
    "december dec dezember dez décembre déc diciembre dicembre dezembro",
)
_MONTHS = {name: number for number, names in enumerate(_MONTH_NAMES, 1) for name in names.split()}
_ALSO_WORDS = frozenset({"may", "march", "mar", "august", "dez", "sept"})


def _any_of(names: Iterable[str]) -> str:
    return "|".join(map(re.escape, sorted(names, key=len, reverse=True)))


_SPACE = r"[ \u00a0\u202f\u2009]"
_NUMBER = re.compile(
    rf"\d(?:\d{{0,2}}+(?:{_SPACE}\d{{3}}(?!\d)){{1,5}}+|\d*+)(?:[.,'’]\d++|(?<=[０-９])，\d{{3}})*+",
)
_UNIT_BEFORE = re.compile(rf"(?:[$€£¥￥＄₹₩₽₺]|\b(?:USD|EUR|GBP|CHF|JPY|CNY|CAD|AUD|INR|SEK|NOK|DKK|PLN)){_SPACE}?\Z")
_SCALE = re.compile(rf"{_SPACE}?({_any_of(_SCALES)})(?![A-Za-zÀ-ÿ])", re.IGNORECASE)
_REST = re.compile(r"(\d[\d,，]{0,4}+)([千万]?)")
_UNIT_AFTER = re.compile(
    rf"(?:[,.][-–]{{1,2}})?(?:{_SPACE}(?:d['’]|de )?|-)?({_any_of(_UNITS)})"
    # Not the start of a longer word, in either script, nor the sign of the next number.
    r"(?:(?<![A-Za-z])|(?![A-Za-zÀ-ÿ]))(?![\d素気号滑])",
    re.IGNORECASE,
)
_UNTIL = r"\s?(?:[-–—~〜&]|to|through|and|bis(?: zum)?|und|au|à|et|al?)\s?"
_RANGE = re.compile(rf"(?:\.|st|nd|rd|th|er)?{_UNTIL}\Z")
_YEAR = r"(?:,?\s(?:de\s)?(?P<year>(?:19|20)\d\d)(?!\d))?"
_WORD_BEFORE = re.compile(r"(?<![^\W\d_])([^\W\d_]{3,10})\.?\s(?:the\s)?\Z")
_DAY = re.compile(rf"(?P<day>\d\d?)(?:st|nd|rd|th)?(?![\w%]|[.,:]\d)(?:\s?[-–]\s?(?P<last>\d\d?)(?![\d:]))?{_YEAR}")
_DAY_AND_MONTH = re.compile(
    r"(?P<day>\d\d?)(?:\.\s?|(?:st|nd|rd|th|er|º|°)?\s(?:of\s|de\s)?)(?P<month>[^\W\d_]{3,10})\b"
)
_YEAR_AFTER = re.compile(rf"(?:\.?(?=,?\s(?:19|20)\d\d))?{_YEAR}")
_YEAR_FIRST = re.compile(r"(\d{4})([-/.])(\d\d?)\2(\d\d?)(?!\d)")
_YEAR_LAST = re.compile(r"(\d\d?)([-/.])(\d\d?)\2((?:19|20)\d\d|(?<=/)\d\d|(?<=\d\d\.\d\d\.)\d\d)(?![-/.]?\d)")
_NO_YEAR = re.compile(r"(\d\d?)(?:/(\d\d?)|\.(\d\d?)\.)(?![/\d])")
_EAST_ASIAN = re.compile(r"(?:(\d{4})\s?[年년]\s?)?(\d\d?)\s?[月월](?:\s?(\d\d?)\s?[日号일])?")
_LONGEST_NUMBER = 30


def amount(number: str) -> Decimal | None:
    """1.290,00 and 1,290 are both 1290: a last group of three digits is thousands, unless the marks say otherwise."""
    if len(number) > _LONGEST_NUMBER or not _NUMBER.fullmatch(number):
        return None
    groups = re.split(r"\D", number)
    marks = re.findall(r"\D", number)
    if marks and marks[-1] in ".," and (len(groups[-1]) != 3 or groups[0] == "0" or marks[-1] != marks[0]):
        return Decimal("".join(groups[:-1]) + "." + groups[-1])
    return Decimal("".join(groups))


def find_figures(text: str, *, generous: bool = False) -> Iterator[Figure]:
    """`generous` is for sources: it also reads the bare end of a range ("10-20%"), and 3/15 as a date."""
    position = 0
    previous: re.Match[str] | None = None
    latest: Figure | None = None
    while number := _NUMBER.search(text, position):
        figure = _money(text, number, position) or _date(text, number, generous)
        if generous and previous and _RANGE.match(text[previous.end() : min(number.start(), previous.end() + 20)]):
            if figure and not latest:
                yield from _other_end(figure, previous)
            elif latest and not figure:
                yield from _other_end(latest, number)
        if figure:
            yield figure
        previous, latest = number, figure
        position = figure.end if figure else number.end()


def _other_end(figure: Figure, number: re.Match[str]) -> Iterator[Figure]:
    value, meaning = amount(number[0]), figure.meanings[0]
    if value is not None:
        other = (meaning[0], value) if len(meaning) == 2 else (*meaning[:3], int(value))
        yield Figure(figure.kind, *number.span(), (other,))


def _money(text: str, number: re.Match[str], floor: int) -> Figure | None:
    before = _UNIT_BEFORE.search(text, max(floor, number.start() - 4), number.start())
    if before and before[0] in "$£" and " " in number[0]:
        # English does not group thousands with spaces: "$29 100 seats".
        number = _NUMBER.match(text, number.start(), text.index(" ", number.start())) or number
    start, end = number.span()
    scale = _SCALE.match(text, end)
    end = scale.end() if scale else end
    # Japanese and Chinese write 198,000 as 19万8,000.
    rest = _REST.match(text, end) if scale and scale[1] in "万億亿" else None
    end = rest.end() if rest else end
    if before:
        start, name = before.start(), before[0].strip()
    elif after := _UNIT_AFTER.match(text, end):
        end, name = after.end(), after[1]
    else:
        return None
    value, unit = amount(number[0]), _UNITS.get(name.lower())
    if value is None or unit is None:
        return None
    value *= _SCALES.get(scale[1].lower(), 1) if scale else 1
    if rest:
        value += (amount(rest[1]) or 0) * _SCALES.get(rest[2], 1)
    return Figure("percentage" if unit == "%" else "price", start, end, ((unit, value),))


def _month(word: str) -> int:
    return 0 if word in _ALSO_WORDS else _MONTHS.get(word.lower(), 0)


def _dated(start: int, end: int, *dates: tuple[str | int | None, ...]) -> Figure | None:
    numbers = [[int(part or 0) for part in date] for date in dates]
    meanings = tuple(
        ("date", year + 2000 * (0 < year < 100), month, day)
        for year, month, day in numbers
        if 1 <= month <= 12 and day <= 31
    )
    return Figure("date", start, end, meanings) if meanings else None


def _date(text: str, number: re.Match[str], generous: bool) -> Figure | None:
    start = number.start()
    if start and text[start - 1].isascii() and text[start - 1].isalpha():
        return None
    if found := _YEAR_FIRST.match(text, start):
        return _dated(*found.span(), found.group(1, 3, 4))
    if found := _YEAR_LAST.match(text, start):
        day_first = found.group(4, 3, 1)
        return _dated(*found.span(), day_first, day_first if found[2] == "." else found.group(4, 1, 3))
    if found := _EAST_ASIAN.match(text, start):
        return _dated(*found.span(), found.groups()) if found[1] or found[3] or generous else None
    if (found := _DAY_AND_MONTH.match(text, start)) and (month := _month(found["month"])):
        year = _YEAR_AFTER.match(text, found.end())
        assert year
        # In "Step 2. May we help?" the full stop ends a sentence.
        if not (found["month"] in ("May", "March") and "." in found[0]):
            return _dated(start, year.end(), (year["year"], month, found["day"]))
    if (word := _WORD_BEFORE.search(text, max(0, start - 16), start)) and (month := _month(word[1])):
        if re.fullmatch(r"(?:19|20)\d\d", number[0]):
            return _dated(word.start(), number.end(), (number[0], month, 0))
        # Only English puts the month first, and it shortens a name before it writes a full stop.
        if word[1][0].isupper() and (len(word[1]) <= 4 or "." not in word[0]) and (found := _DAY.match(text, start)):
            days = [found["day"], found["last"]] if generous and found["last"] else [found["last"] or found["day"]]
            return _dated(word.start(), found.end(), *((found["year"], month, day) for day in days))
    if generous and (found := _NO_YEAR.match(text, start)):
        other = found[2] or found[3]
        return _dated(*found.span(), (0, other, found[1]), (0, found[1], other))
    return None
