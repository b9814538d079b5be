"""Small files of each kind, and a way to run the command."""

import docx

from course_utils.cli import main
from course_utils.retrieval.documents.index_file import IndexFile

NOTES = {
    "bread.txt": "Knead the dough, let it rise, and bake it in a hot oven.",
    "more/bike.md": "# Tyres\n\nPatch the tube, then pump it up.",
    "more/printer.md": "# E4012\n\nThe lid is open.\n\n# E4021\n\nThe ink is low.",
    "sky.txt": "Jupiter has many moons, and Saturn has rings.",
}


def course(capsys, *words):
    status = main([str(word) for word in words])
    return status, *capsys.readouterr()


def read_index(path):
    return IndexFile(path).contents()


def write_files(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        data = content.encode() if isinstance(content, str) else content
        (folder / name).write_bytes(data)
    return folder


def pdf(pages, bookmarks=(), title=""):
    """A page is its lines, or None for a drawing. A bookmark is (name, page)."""
    first, marks = 6, 6 + 2 * len(pages)
    kids = " ".join(f"{first + 2 * n} 0 R" for n in range(len(pages)))
    objects = [
        "<</Type/Catalog/Pages 2 0 R/Outlines 4 0 R>>",
        f"<</Type/Pages/Kids[{kids}]/Count {len(pages)}>>",
        "<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>",
        f"<</First {marks} 0 R>>" if bookmarks else "<<>>",
        f"<</Title({title})>>",
    ]
    for n, lines in enumerate(pages):
        text = " ".join(f"({line})'" for line in lines or [])
        ink = (
            "9 9 99 99 re f" if lines is None else f"BT/F 9 Tf 11 TL 9 700 Td{text} ET"
        )
        objects += [
            "<</Type/Page/Parent 2 0 R/MediaBox[0 0 600 800]"
            f"/Resources<</Font<</F 3 0 R>>>>/Contents {first + 2 * n + 1} 0 R>>",
            f"<</Length {len(ink)}>>stream\n{ink}\nendstream",
        ]
    for n, (name, page) in enumerate(bookmarks, start=1):
        following = f"/Next {marks + n} 0 R" * (n < len(bookmarks))
        objects.append(
            f"<</Title({name})/Dest[{first + 2 * page - 2} 0 R/Fit]{following}>>"
        )
    body, places = "%PDF-1.4\n", "0000000000 65535 f \n"
    for n, content in enumerate(objects, start=1):
        places += f"{len(body):010} 00000 n \n"
        body += f"{n} 0 obj\n{content}\nendobj\n"
    size = len(objects) + 1
    trailer = f"trailer<</Size {size}/Root 1 0 R/Info 5 0 R>>\nstartxref\n{len(body)}"
    return f"{body}xref\n0 {size}\n{places}{trailer}\n%%EOF".encode()


def word_file(path):
    document = docx.Document()
    document.add_heading("Garden", 0)
    document.add_heading("Roses", 1)
    document.add_paragraph("Prune them in March.")
    document.add_heading("Prices", 1)
    document.add_table(1, 1).cell(0, 0).text = "Compost costs nine pounds."
    inserted = docx.oxml.OxmlElement("w:ins")  # a tracked change
    paragraph = document.add_paragraph()
    inserted.append(field := docx.oxml.OxmlElement("w:fldSimple"))  # a merged field
    field.append(paragraph.add_run("Seeds are free.")._r)
    paragraph._p.append(inserted)
    document.save(path)
    return path
