"""A model's words to whoever asked it, which are no copy: a refusal, a preamble, an offer of more, a citation mark.

Copy can sound like any of these, so each pattern needs the talk to be about the text or the request itself.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cache
from typing import Literal, NamedTuple

from embercore_build.checks.passages import Copy
from embercore_build.checks.standard import Standard
from embercore_build.errors import Detail, Finding
from embercore_build.text.phrases import excerpt
from embercore_build.text.prose import without_code

Kind = Literal["refusal", "preamble", "closing remark", "citation mark", "tracking mark", "escaped line break"]

_REFUSAL = r"""
    (?: (?:(?:i'm|i\ am)\ (?:\w+\ )?(?:sorry|afraid)|i\ apologi[sz]e|sorry|unfortunately|apologies),?\ (?:but\ )? )?
    i(?:\ can't|\ cannot|\ can\ not|\ won't|\ will\ not|(?:'m|\ am)\ (?:unable|not\ able)\ to|\ must\ decline\ to)
    \ (?:be\ able\ to\ )?
    (?: (?:help|assist)(?:\ you)?\ (?:with\ (?:that|this|your\ request|creating|writing)|write|create)
      | comply | fulfill? | (?:write|create|generate|produce|provide|translate|draft|complete)
        \ (?:that|this(?!\ (?:without|any))|[^.\n]{0,40}\b(?:content|copy|request|text|claims|material)) )\b
  | as\ an\ (?:ai|artificial\ intelligence)(?:\ (?:language\ )?model|\ assistant)?,\ i\b
  | (?:[^\n]{0,80}[.!]\ )? (?:could|can|would)\ you\ (?:please\ )?(?:provide|share|give\ me
        |send\ me|tell\ me|clarify|specify)
    \b[^\n?]{0,120}\b(?:product|brief|audience|text|announce\w*|you'd\ like\ me|you\ want\ me
        |more\ (?:details|context|information))
    \b[^\n]{0,200}\?
  | (?:[^\n]{0,80}[.,!]\ )? i(?:'d|'ll|\ would|\ will)?\ need\ (?:a\ (?:bit
        |little)\ )?more\ (?:details|information|context)
    [^\n]{0,80}\b(?:write|draft|create|translate)
  | (?:what|which)\ [^\n?]{0,40}\ (?:would\ you\ like|do\ you\ want)\ me\ to\ (?:write|announce|draft|translate)
  | (?:es\ )?tut\ mir\ leid,\ (?:aber\ )?[^.\n]{0,30}(?:ich\ kann|kann\ ich)\ [^.\n]{0,60}
    nicht\ (?:\w+\ )?(?:helfen|weiterhelfen|erfüllen|erstellen|schreiben|übersetzen|nachkommen)
  | (?:dabei|damit|bei\ dieser\ anfrage)\ kann\ ich\ (?:\w+\ ){0,2}nicht\ (?:weiter)?helfen
  | (?:je\ suis\ )?désolée?,\ (?:mais\ )?je\ ne\ (?:peux|suis)\ pas\ [^.\n]{0,30}(?:aider|répondre
        |rédiger|traduire|demande)
  | lo\ siento,\ (?:pero\ )?no\ puedo\ (?:ayudar|cumplir|escribir|crear|traducir)
  | mi\ dispiace,\ (?:ma\ )?non\ posso\ (?:aiutar|soddisfare|scrivere|tradurre)
  | (?:desculpe|sinto\ muito),\ (?:mas\ )?não\ posso\ (?:ajudar|atender|escrever|traduzir)
  | (?:sorry|het\ spijt\ me),\ (?:maar\ )?(?:ik\ kan|daar\ kan\ ik)\ [^.\n]{0,30}niet\ [^.\n]{0,20}helpen
  | 申し訳(?:ありません|ございません)が、?[^。\n]{0,12}(?:リクエスト|ご依頼|お手伝い)[^。\n]{0,16}(?:できません
        |かねます)
  | 很?抱歉，我(?:无法|不能)(?:帮|协助|满足|完成)
"""
_WILLING = r"""
    (?:sure(?:\ thing)?|certainly|of\ course|absolutely|okay|ok|got\ it|great|happy\ to\ help|gerne?|natürlich|klar
      |selbstverständlich|bien\ sûr|avec\ plaisir|¡?claro|¡?por\ supuesto|certo|certamente
        |natuurlijk|zeker)[!,.—]?\ ?[!.]?\ *
"""
_HERE_IS = r"""
    (?:here(?:'s|\ is|\ are)|below\ (?:is|are)|hier\ (?:ist|sind|kommt)|voici|aquí\ (?:tienes|tiene|está)|ecco
      |aqui\ está|segue|hier\ is)\ [^\n:.!?]{0,50}?
"""
_A_TEXT = r"""
    \b(?:announcement|e-?mail|post|copy|text|draft|version|thread|newsletter|headlines?|ads?|landing\ page|article|tweet
      |press\ release|ankündigung|entwurf|beitrag|fassung|texte|annonce|texto|anuncio|correo|testo|annuncio|tekst)\b
"""
_PREAMBLE = rf"""
    (?: {_WILLING}{_HERE_IS}{_A_TEXT}
      | (?:{_WILLING})?{_HERE_IS}
        (?: {_A_TEXT}[^\n:]{{0,30}}?(?:you\ (?:asked\ for|requested)|as\ requested|(?:based\ on
        |from)\ (?:the|your)\ brief)
          | \b(?:translation|übersetzung|traduction|traducción|traduzione|tradução|vertaling)\b(?!\ (?:feature|tool))
          | \b(?:revised|rewritten|corrected|shortened|translated|requested|suggested|gewünschte
        |überarbeitete|übersetzte
              |korrigierte)\w?\ (?:\w+\ )?{_A_TEXT}
          | \b(?:a|my|the)\ (?:first\ )?draft\b | {_A_TEXT}\ (?:demandée?|révisée?|traduite?|solicitado|traducido) )
      | i(?:'ve|\ have)\ (?:written|drafted|revised|rewritten|translated)\ [^\n:]{{0,30}}{_A_TEXT}(?=[^\n]{{0,60}}:)
      | (?:\w+\ )?(?:translation|übersetzung|traduction|traducción)(?=\ ?:\**\n)
    ) [^\n:]{{0,80}}? (?:\ ?:|[.!](?=\**\n))
  | {_WILLING}(?=\n\s*{_HERE_IS}{_A_TEXT}[^\n]{{0,80}}:\n)\s*[^\n]+
  | (?:(?:はい|もちろんです|承知(?:いた)?しました|かしこまりました)[、。！]?)*(?:以下[はがに]|こちらが)[^\n。]{{0,20}}
    (?:翻訳|ご依頼|ご要望|文案|下書き)[^\n。]{{0,20}}[。：:]
  | (?:(?:好的|当然)[，！])?以下是[^\n。]{{0,20}}(?:翻译|译文|文案)[^\n。]{{0,10}}[。：:]
"""
_CHANGE = r"""
    (?:adjust|tweak|revise|shorten|lengthen|rewrite|rephrase|expand|translate|tailor|change|make\ (?:it|this|any)|add)
"""
_OF_THE_TEXT = r"""
    \b(?:tone|wording|length|copy|draft|variations?|subject\ lines?|shorter|longer|more\ (?:formal|casual|playful)
      |(?:another|different|alternative)\ version|revisions|edits|tweaks|adjustments)\b
"""
_CLOSING = rf"""
    (?:(?:i\ )?hope\ (?:this|that)\ (?:helps|works)[.!]\ )?
    (?: (?:(?:just|please)\ )?(?:let\ me\ know\ if|tell\ me\ if|if\ you(?:'d|\ would)?\ (?:like|want|prefer|need)
          |would\ you\ like|(?:do\ you\ )?want\ me\ to|shall\ i|should\ i|i\ can\ also
        |(?:i'm\ )?happy\ to(?=\ {_CHANGE})
          |feel\ free\ to(?=\ {_CHANGE}))
        (?= [^\n]{{0,60}}\b(?:me\ to|i\ can|(?:shall|should)\ i)\ (?:also\ )?{_CHANGE}\ (?:it|this|anything|that)\b
          | \ {_CHANGE}\ (?:it|this)\b
          | [^\n]{{0,80}}{_OF_THE_TEXT}
          | \ you(?:'d|\ would)?\ (?:like|want|need)\ (?:me\ to\ make\ )?any\ (?:\w+\ )?changes )
        (?=[^\n]*\b(?:me|i|as\ needed|to\ (?:fit|match|suit))\b|(?<=me\ know\ if)|(?<=me\ to)
        |(?<=\ i)|(?<=i\ can\ also))
      | \(?(?:note|translator's\ note|hinweis|anmerkung)\ ?:\ (?:i(?:'ve|\ have)?\ (?:kept|left|translated|used|omitted)
          |ich\ habe\ [^\n]{{0,80}}(?:übersetzt|belassen|beibehalten))
      | \(?word\ count:\ ?\d
      | (?:lass(?:en\ sie)?(?:\ es)?\ mich\ wissen|sag(?:en\ sie)?(?:\ mir)?(?:\ gerne?)?\ bescheid
        |soll\ ich|möchte(?:st\ du|n\ sie))
        \b[^\n]{{0,60}}\b(?:ton|text|länge|fassung|formulierung)\b[^\n]{{0,30}}(?:anpass|änder|kürz|überarbeit)
      | (?:dites-moi|dis-moi|faites-moi\ savoir|souhaitez-vous|voulez-vous)\b[^\n]{{0,40}}\bque\ j[e'][^\n]{{0,30}}
        \b(?:ton|texte|version)\b
      | (?:avísame|dime|hazme\ saber|¿quieres)\b[^\n]{{0,30}}\bque\ (?:ajuste|cambie|acorte|modifique)
      | [^\n]{{0,12}}(?:トーン|文面|文体)[^\n]{{0,20}}(?:調整|修正)[^\n]{{0,20}}(?:お知らせ|お申し付け)ください
    ) [^\n]{{0,200}}
"""
_CITATION = re.compile(
    r"[ ]?(?:【[\w:]{1,40}†[^】\n]{0,100}】|\ue200[^\ue201\n]{0,400}\ue201|[\ue200-\ue206]"
    r"|\b(?:cite)?(?:turn\d+(?:search|news|view|file|image)\d+)+|:?contentReference\[oaicite:\d+\](?:\{index=\d+\})?"
    r"|\[oaicite:\d+\]|\[cite_start\]|\[cite: ?[\d, -]{1,40}\]|\[(?:web|attached_file|citation|doc):? ?\d+\]"
    r"|<grok:render[^\n]{0,400}?</grok:render>)|</?(?:\w+:)?cite index=[^<>\n]{0,80}>"
)
_CHAT_TOOLS = r"(?:chatgpt|openai|perplexity|claude|gemini|copilot|grok)(?:\.com|\.ai|\.google\.com)?(?![\w.-]*\w)"
_TRACKING = re.compile(rf"(?<=\?)utm_source={_CHAT_TOOLS}&|&utm_source={_CHAT_TOOLS}|\?utm_source={_CHAT_TOOLS}(?!&)")
# Not in a path such as C:\notes, nor in talk about the escape itself.
_ESCAPED_BREAK = re.compile(
    r"""(?<![\\\s"'`(])(?<!\b[A-Z]:)(?:\\r)?(?:\\n)++(?![a-z]{2})|(?<= )(?:\\n)++(?=[A-Z\\-])"""
)
_REACH = 500


class Remark(NamedTuple):
    kind: Kind
    start: int
    end: int


@cache
def _patterns() -> tuple[re.Pattern[str], re.Pattern[str], re.Pattern[str]]:
    flags, lead = re.IGNORECASE | re.VERBOSE, r"\s*+(?:<p>|[*_]{1,2})?"
    return (
        re.compile(rf"{lead}(?:{_REFUSAL})[^\n]{{0,200}}", flags),
        re.compile(rf"{lead}(?:{_PREAMBLE})(?:</p>|\*{{1,2}})?\s*(?:---\s*\n\s*)?(?=\S)", flags),
        re.compile(rf"(?:\s*\n---)?(?:\s*\n|(?<=[.!?])\ ){lead}(?:{_CLOSING})\s*\Z", flags),
    )


# Nearly all copy has none of these, and so never pays for compiling the patterns.
_MAY_OPEN = re.compile(
    r"\b(?:i|here|below|as an|you (?:please|provide|share|give|send|tell|clarify|specify)|me to|translation|ich|hier"
    r"|voici|je|aquí|aqui|ecco|segue|siento|posso|ik|übersetzung|traduc\w+)\b|以下|こちらが|申し訳|抱歉"
)
_MAY_CLOSE = re.compile(r"\b(?:i|me|feel free|word count|mich|ich|bescheid|que)\b|ください")


def find_remarks(text: str, standard: Standard, format: str | None = None) -> Iterator[Remark]:
    """Words that a person wrote in a source are theirs to have in the copy."""
    seen = without_code(text, format).replace("’", "'")
    found: list[Remark] = []
    if _MAY_OPEN.search(seen[:_REACH].lower()):
        refusal, preamble, _ = _patterns()
        if said := refusal.match(seen, 0, _REACH):
            found.append(Remark("refusal", *said.span()))
        elif said := preamble.match(seen, 0, _REACH):
            found.append(Remark("preamble", *said.span()))
    if _MAY_CLOSE.search(seen[-_REACH:].lower()) and (said := _patterns()[2].search(seen, max(0, len(seen) - _REACH))):
        found.append(Remark("closing remark", *said.span()))
    found += (Remark("citation mark", *mark.span()) for mark in _CITATION.finditer(seen))
    found += (Remark("tracking mark", *mark.span()) for mark in _TRACKING.finditer(seen) if "utm_" in seen)
    found += (Remark("escaped line break", *mark.span()) for mark in _ESCAPED_BREAK.finditer(seen) if "\\n" in seen)
    written = (*standard.sources, *standard.values.values(), standard.original)
    theirs: dict[str, bool] = {}
    for remark in sorted(found, key=lambda remark: remark.start):
        words = text[remark.start : remark.end].strip()
        if words not in theirs:
            theirs[words] = any(words in source for source in written)
        if not theirs[words]:
            yield remark


def without_remarks(text: str, standard: Standard) -> str:
    """All but a refusal can be taken off, and leave the copy."""
    parts, position = [], 0
    for kind, start, end in find_remarks(text, standard, standard.constraints.format):
        if kind != "refusal" and start >= position:
            parts += [text[position:start], "\n" * text.count("\\n", start, end) * (kind == "escaped line break")]
            position = end
    kept = "".join([*parts, text[position:]])
    return kept.replace("</cite>", "") if "cite index=" in text and "<cite" not in kept else kept


def model_remarks(copy: Copy) -> Iterator[Finding]:
    for passage in copy.passages:
        for kind, start, end in find_remarks(passage.typed, copy.standard, passage.format):
            words = passage.typed[start:end]
            shown = "".join(filter(str.isprintable, excerpt(words, 80)))
            message = f'"{shown}" in {passage.name} looks like a model\'s {kind}, and not like copy. Remove it.'
            line = passage.line_at(passage.typed, end - len(words.lstrip()))
            yield copy.finding("warning", "model-remark", message, line, Detail(field=passage.path, subject=words))
