"""Small Word, Excel and PDF files, and the real programs that save, receive and publish."""

import io
import shutil
import subprocess
import zipfile
from pathlib import Path

import pytest

TOOLS = Path(__file__).resolve().parents[2] / ".tools"
_W = 'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main"'


def program(name):
    """Its path. Without it the test is skipped."""
    found = shutil.which(name, path=TOOLS / name / "bin") or shutil.which(name)
    return found or pytest.skip(f"{name} is not installed; .ci/run installs it")


def saved_by_libreoffice(folder, files, to):
    """The bytes of each file, once LibreOffice has opened it and saved it in the format `to`."""
    folder.mkdir(parents=True, exist_ok=True)
    for name, data in files.items():
        (folder / name).write_bytes(data)
    profile = f"-env:UserInstallation={(folder / 'profile').as_uri()}"
    command = [program("soffice"), profile, "--headless", "--convert-to", to, "--outdir", "saved", *files]
    subprocess.run(command, cwd=folder, check=True, capture_output=True, timeout=300)
    return [(folder / "saved" / name).with_suffix(f".{to.partition(':')[0]}").read_bytes() for name in files]


def run(text, properties=""):
    return f'<w:r><w:rPr>{properties}</w:rPr><w:t xml:space="preserve">{text}</w:t></w:r>'


def word(*paragraphs, **parts):
    """Each paragraph is plain text, the XML inside one, or a table. `parts` go under word/."""
    inner = (each if each.startswith("<") else run(each) for each in paragraphs)
    body = "".join(each if each.startswith("<w:tbl") else f"<w:p>{each}</w:p>" for each in inner)
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, xml in {"document": f"<w:body>{body}</w:body>", **parts}.items():
            archive.writestr(f"word/{name}.xml", f"<w:{name} {_W}>{xml}</w:{name}>")
    return file.getvalue()


def saved_again(data):
    """Other bytes that say the same."""
    file = io.BytesIO(data)
    with zipfile.ZipFile(file, "a") as archive:
        archive.writestr(f"docProps/saved{len(data)}.xml", "<later/>")
    return file.getvalue()


def excel(rows, change=None):
    """A cell is a value, or a value and its number format. `change` gets the sheet before it is saved."""
    from openpyxl import Workbook

    book = Workbook()
    sheet = book.active
    sheet.title = "Prices"
    for number, row in enumerate(rows, 1):
        for column, given in enumerate(row, 1):
            value, format = given if isinstance(given, tuple) else (given, None)
            cell = sheet.cell(number, column, value)
            cell.number_format = format or cell.number_format
    if change:
        change(sheet)
    file = io.BytesIO()
    book.save(file)
    return file.getvalue()


def pdf(*pages, **passwords):
    """A page is a line of text, a list of (x, y, text), or None for a picture."""
    from PIL import Image
    from pypdf import PdfReader, PdfWriter
    from pypdf.generic import DictionaryObject, NameObject, StreamObject

    def named(**entries):
        return DictionaryObject({NameObject(f"/{key}"): value for key, value in entries.items()})

    writer, file, scan = PdfWriter(), io.BytesIO(), io.BytesIO()
    Image.new("L", (40, 40), 200).save(scan, "PDF")
    font = named(Type=NameObject("/Font"), Subtype=NameObject("/Type1"), BaseFont=NameObject("/Courier"))
    for given in pages:
        if given is None:
            writer.add_page(PdfReader(scan).pages[0])
            continue
        page, stream = writer.add_blank_page(600, 800), StreamObject()
        placed = [(50, 700, given)] if isinstance(given, str) else given
        stream.set_data("".join(f"BT /F 10 Tf {x} {y} Td ({text}) Tj ET\n" for x, y, text in placed).encode())
        page[NameObject("/Resources")] = named(Font=named(F=font))
        page.replace_contents(stream)
    if passwords:
        writer.encrypt(algorithm="AES-128", **passwords)
    writer.write(file)
    return file.getvalue()


def hugo_site(folder):
    (folder / "layouts/_default").mkdir(parents=True)
    (folder / "hugo.toml").write_text('baseURL = "https://example.com/"\ndisableKinds = ["taxonomy", "term"]\n')
    (folder / "layouts/_default/single.html").write_text("<h1>{{ .Title }}</h1>{{ .Content }}")
    (folder / "layouts/_default/list.html").write_text("{{ range .Site.RegularPages }}{{ .RelPermalink }}{{ end }}")
    return folder


def built_by_hugo(folder):
    built = subprocess.run(
        [program("hugo"), "--panicOnWarning"], cwd=folder, capture_output=True, text=True, timeout=300
    )
    assert built.returncode == 0, built.stdout + built.stderr
    return folder / "public"
