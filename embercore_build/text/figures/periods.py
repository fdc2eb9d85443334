"""The period that a price is for."""

from __future__ import annotations

import re
from functools import cache

from embercore_build.text.figures.numbers import Figure, any_of

# What follows "a" or "per", then what stands alone.
_WORDS = {
    "an hour": ("hour hr h stunde heure hora ora uur 時間 小时", "hourly stündlich"),
    "a day": ("day tag jour día dia giorno dag dzień день gün 日 天", "daily täglich dziennie"),
    "a week": ("week wk woche semaine semana settimana vecka tydzień неделю hafta 週 周", "weekly wöchentlich"),
    "a month": (
        "month mo mth mon monat mois mes mês mese maand mnd månad måned mån md miesiąc mies месяц мес měsíc ay 月 월",
        "monthly pcm monatlich monatliche monatlichen mtl mensuel mensuels mensuellement mensual mensuales mensili "
        "mensile mensais mensal maandelijks miesięcznie ежемесячно měsíčně aylık ayda 月額 毎月 每月 月々 매월",
    ),
    "a quarter": ("quarter qtr quartal trimestre kwartaal", "quarterly vierteljährlich"),
    "a year": (
        "year yr annum jahr an année año ano anno jaar år rok год yıl 年 년",
        "yearly annual annually jährlich jährliche jährlichen annuel annuels annuellement anual anuales annui annuo "
        "anuais jaarlijks rocznie ежегодно ročně yıllık yılda 年額 毎年 每年 年間 연간",
    ),
    "once": ("", "once one-time one-off lifetime einmalig 買い切り"),
}
_AFTER_PER = {word: period for period, (words, _) in _WORDS.items() for word in words.split()}
_ALONE = {word: period for period, (_, words) in _WORDS.items() for word in words.split()}
_PER = r"(?:\s?[/／]\s?|\s(?:a|an|per|each|every|pro|im|je|am|par|al|por|ao|om|i|na|za|в|за)\s|\s(?:l|all)['’])"
_ONLY = r"(?:\s(?:only|just|from|at|nur|ab|seulement|solo|sadece))?"


@cache
def _patterns() -> tuple[re.Pattern[str], re.Pattern[str]]:
    alone, end = any_of(_ALONE), r"(?![A-Za-zÀ-žА-я-])"
    after = re.compile(
        # As in "$8 USD per user, per month".
        rf"(?:\s(?-i:[A-Z]{{3}}))?(?:{_PER}[^\W\d_]{{2,14}}+(?:,|\sund|\sand)?){{0,2}}?"
        rf"(?:{_PER}({any_of(_AFTER_PER)})|,?\s\(?(?:(?P<billed>billed|paid|charged)\s)?({alone})){end}"
        r"(?!\s(?:you|we|your|the|of|ago|later|early)\b)",
        re.IGNORECASE,
    )
    price = r"(?:price|fee|rate|cost|plan|subscription|membership|payment|preis|beitrag)"
    before = re.compile(
        rf"(?<![A-Za-z])(?P<billed>(?:billed|paid|charged|pay)\s)?({alone})"
        rf"(?:\s{price}(?:\s(?:of|is|costs|von))?)?:?{_ONLY}\s?\Z",
        re.IGNORECASE,
    )
    return after, before


def after_a_price(period: str) -> str:
    """A pricing card's period as it goes on from its price. There "month" is enough to say "a month"."""
    return f"/{period}" if period.partition(" ")[0].rstrip(".,").lower() in _AFTER_PER else f" {period}"


def period_of(price: Figure, text: str) -> tuple[str, int, int] | None:
    """Such as "a month", with the start and end of the price and its period."""
    after, before = _patterns()
    if found := after.match(text, price.end):
        period = _AFTER_PER.get((found[1] or "").lower()) or _ALONE.get((found[3] or "").lower())
        # "$8, billed annually" may well be a month's price.
        return (period, price.start, found.end()) if period and not found["billed"] else None
    if (found := before.search(text, max(0, price.start - 48), price.start)) and not found["billed"]:
        period = _ALONE.get(found[2].lower())
        return (period, found.start(), price.end) if period else None
    return None
