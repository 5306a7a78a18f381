"""Small PDFs, written out by hand."""

HELVETICA = "<</Type/Font/Subtype/Type1/BaseFont/Helvetica/Encoding/WinAnsiEncoding>>"
SCAN = "q 600 0 0 800 0 0 cm BI /W 1 /H 1 /CS /G /BPC 8 ID x EI Q "
LOCK = f"/Encrypt<</Filter/Standard/V 1/R 2/P -4/O<{'11' * 32}>/U<{'22' * 32}>>>/ID[<00><00>]"


def pdf(*pages, trailer=""):
    """Each page is plain lines of text."""
    lines = (" ".join(f"({line}) Tj T*" for line in text.splitlines()) for text in pages)
    return drawn(*(f"BT /F 12 Tf 14 TL 50 700 Td {each} ET" for each in lines), trailer=trailer)


def at(x, y, text, size=12, font="F"):
    """In the font F, Helvetica, or B, its bold, or X, the one that `drawn` is given."""
    text = text.replace("(", r"\(").replace(")", r"\)")
    return f"BT /{font} {size} Tf {x} {y} Td ({text}) Tj ET "


def drawn(*pages, trailer="", page="", catalog="", font=HELVETICA, more=()):
    """Each page is a content stream. The objects in `more` are numbered from 3."""
    first = 3 + len(more)
    kids = " ".join(f"{first + 2 * n} 0 R" for n in range(len(pages)))
    fonts = f"/F{HELVETICA}/B{HELVETICA.replace('Helvetica', 'Helvetica-Bold')}/X{font}"
    objects = [
        f"<</Type/Catalog/Pages 2 0 R{catalog}>>",
        f"<</Type/Pages/Kids[{kids}]/Count {len(pages)}/MediaBox[0 0 600 800]>>",
        *more,
    ]
    for content in pages:
        objects += [
            f"<</Type/Page/Parent 2 0 R/Resources<</Font<<{fonts}>>>>{page}"
            f"/Contents {len(objects) + 2} 0 R>>",
            f"<</Length {len(content)}>>stream\n{content}\nendstream",
        ]
    body = "".join(f"{n} 0 obj\n{item}\nendobj\n" for n, item in enumerate(objects, 1))
    return f"%PDF-1.4\n{body}trailer<</Root 1 0 R{trailer}>>\n%%EOF".encode("cp1252")
