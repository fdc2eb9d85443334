"""Reads the mail that a review page's links write, as an .eml file or as text. Quoted lines do not count."""

from __future__ import annotations

import email
import email.policy
import re
from email.errors import MessageError
from email.message import EmailMessage
from itertools import takewhile

from embercore_build.actions.exchange.answers import Answer, Returned, sounds_conditional, unreadable
from embercore_build.disk import files
from embercore_build.report.pages.wording import wording_of
from embercore_build.text.patterns import lazy_regex
from embercore_build.text.plain import normalise

_HEADERS = lazy_regex(r"(?:From .*\n)?(?:[!-9;-~]++:.*+\n(?:[ \t].*+\n)*+)++\n")
_FROM = lazy_regex(r"^(?:from|von|de):(.*)", re.IGNORECASE | re.MULTILINE)
_MIME = lazy_regex(r"^(?:mime-version|content-type|content-transfer-encoding):", re.IGNORECASE | re.MULTILINE)
# A mail program may have wrapped the line before the code.
_DECISION = lazy_regex(
    r"^[ \t]*+(?P<verb>approved?|reject(?:ed)?):?[ \t]++(?P<step>\S.{0,300}?)"
    r"\s++(?P<code>[0-9a-f]{12,64})\b(?P<rest>.*)",
    re.IGNORECASE | re.MULTILINE,
)
_CAMPAIGN = lazy_regex(r"^[ \t]*+Campaign ([0-9a-f]{8})[ \t]*+$", re.IGNORECASE | re.MULTILINE)
_PROMPT = lazy_regex(r"^[ \t]*+What should change:", re.IGNORECASE | re.MULTILINE)
# Outlook marks no quoted line. It puts the earlier mail below a rule or below its headers.
_EARLIER_MAIL = lazy_regex(
    r"^(?:-{2,}+ ?[^\W\d_][^\n-]{3,40}-{2,}+|_{10,}+|Begin forwarded message:)[ \t]*+$"
    r"|^\*?(?:From|Von|De|Van|Da) ?:.*+\n\*?[^\W\d_]{1,12} ?:",
    re.MULTILINE,
)
_QUOTED = lazy_regex(r"^(?:.*(?:wrote|schrieb.*|a écrit ?|escribió):[ \t]*+\n++(?=[ \t]*+>))|^[ \t]*+>.*+$", re.M)
_SIGN_OFF = lazy_regex(
    r"--|(?:sent from my|get outlook for) [\w ]{1,30}"
    r"|(?:(?:best|kind|warm) )?(?:regards|wishes|best|(?:many )?thanks|thank you|cheers|sincerely)[,.!]?",
    re.IGNORECASE,
)
_SMALL_PRINT = lazy_regex(
    r"intended (?:recipient|addressee)|received? this \w[\w-]* (?:in error|by mistake)"
    r"|richtige Adressat|irrtümlich erhalten",
    re.IGNORECASE,
)


def read_reply(data: bytes, file: str) -> Returned:
    sender, text = _sender_and_text(data, file)
    text = normalise(text).replace("\u00a0", " ").replace("\u200b", "")
    text = _QUOTED.sub("", _EARLIER_MAIL.split(text, maxsplit=1)[0])
    campaigns = {code.lower() for code in _CAMPAIGN.findall(text)}
    text = _PROMPT.sub("", _CAMPAIGN.sub("", text))
    found = list(_DECISION.finditer(text))
    if not found:
        said = f" It says: “{' '.join(text.split())[:300]}”" if text.strip() else ""
        advice = "If the answer is attached, save that file and import it."
        raise unreadable(
            f'This has no line such as "Approve STEP CODE" outside its quotes.{said} {advice}', file, "no-answer"
        )
    if len(campaigns) > 1:
        raise unreadable("This answers several campaigns. Save each one's lines in a file.", file, "other-campaign")
    answers, around = [], [text[: found[0].start()]]
    for line, end in zip(found, [*(later.start() for later in found[1:]), len(text)], strict=True):
        below = text[line.end() : end].split("\n")[1:]
        attached = list(takewhile(lambda row: row.strip() and not _SIGN_OFF.fullmatch(row.strip()), below))
        answers.append(_answer(line, " ".join(" ".join([line["rest"], *attached]).split()), sender))
        around.append("\n".join(below[len(attached) :]))
    above_it = takewhile(lambda row: not _SIGN_OFF.fullmatch(row.strip()), around[-1].split("\n"))
    meant = " ".join(" ".join([*around[:-1], *above_it]).split())
    # A signature's small print is full of "if".
    paragraphs = re.split(r"\n[ \t]*+\n", re.split(r"(?m)^-- ?$", "\n\n".join(around))[0])
    is_conditional = any(sounds_conditional(each) for each in paragraphs if not _SMALL_PRINT.search(each))
    for answer in answers:
        answer.notes += [meant] if meant and answer.verdict == "rejected" else []
        answer.doubts += ["the mail may set a condition"] * is_conditional
    return Returned(next(iter(campaigns), ""), answers, [said] if (said := " ".join(" ".join(around).split())) else [])


def _answer(line: re.Match[str], rest: str, sender: str) -> Answer:
    answer = Answer(line["step"].strip(), line["code"].lower(), by=sender)
    if line["verb"].lower().startswith("reject"):
        answer.verdict, answer.notes = "rejected", [*filter(None, [rest.lstrip(":,;.-–— ")])]
    elif rest.strip(".! "):
        answer.notes, answer.doubts = [f"{line['verb']} … {rest}"], ["the answer is more than a plain yes"]
    else:
        answer.verdict = "approved"
    return answer


def _sender_and_text(data: bytes, file: str) -> tuple[str, str]:
    """Outlook's "save as text" has headers too, but is in no mail's encoding."""
    headers = _HEADERS.match(normalise(data.removeprefix(b"\xef\xbb\xbf").decode("latin-1")))
    if headers and _MIME.search(headers[0]):
        return _mail(data, file)
    text = normalise(files.decode(data, file))
    headers = _HEADERS.match(text)
    sender = headers and _FROM.search(headers[0])
    return (sender[1].strip(), text[headers.end() :]) if headers and sender else ("", text)


def _mail(data: bytes, file: str) -> tuple[str, str]:
    try:
        message: EmailMessage = email.message_from_bytes(
            data.removeprefix(b"\xef\xbb\xbf"), policy=email.policy.default
        )
        part = message.get_body(("plain", "html"))
        text = str(part.get_content()) if part else ""
        address = next(iter(message["From"].addresses), None) if message["From"] else None
    except (MessageError, LookupError, ValueError, AttributeError, RecursionError) as error:
        raise unreadable("This mail is damaged. Save it again, or save its text.", file) from error
    if part and part.get_content_subtype() == "html":
        text = _unquoted(text)
    elif part and str(part.get_param("format")).lower() == "flowed":
        joint = "" if str(part.get_param("delsp")).lower() == "yes" else " "
        text = re.sub(r"(?<!^--)(?<!What should change:) \r?\n(?![>\r\n]) ?", joint, text, flags=re.MULTILINE)
    name = address and (f"{address.display_name} <{address.addr_spec}>" if address.display_name else address.addr_spec)
    return name or "", text


def _unquoted(html: str) -> str:
    from bs4 import BeautifulSoup

    page = BeautifulSoup(html, "lxml")
    for quote in page.select("blockquote, .gmail_quote"):
        quote.extract()
    # Mail programs make each line a <div>, and an empty line a <div> with a <br>.
    for line in page.select("div"):
        line.name = "span"
        line.append(page.new_tag("br") if not line.select("div, br") else "")
    return wording_of(str(page))[1]
