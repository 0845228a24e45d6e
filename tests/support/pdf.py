"""Small real PDFs, written by hand."""

import re

_PICTURE = "q 612 0 0 792 0 0 cm BI /W 1 /H 1 /BPC 8 /CS /G ID a EI Q "
_FONTS = (
    "/Font << /F << /Subtype /Type1 /BaseFont /Helvetica >> /C << /Subtype /Type1 /BaseFont /Courier >> >>"
)


def pdf(pages, outline=(), title="", encrypted=False, pictures=()):
    """A page is its lines; one that starts with `$` is typewritten, and `^2` is raised.

    The outline is `(title, page)` pairs. The pages numbered in `pictures` lie on a scan.
    """
    first_mark = 4 + 2 * len(pages)
    kids = " ".join(f"{4 + 2 * n} 0 R" for n in range(len(pages)))
    objects = [
        "<< /Type /Catalog /Pages 2 0 R /Outlines 3 0 R >>",
        f"<< /Type /Pages /Kids [{kids}] /Count {len(pages)} >>",
        f"<< /First {first_mark} 0 R >>" if outline else "<< >>",
    ]
    for number, lines in enumerate(pages):
        shown = " ".join(f"/{'C' if line.startswith('$') else 'F'} 10 Tf ({line}) Tj T*" for line in lines)
        shown = re.sub(r"\^(\d+)", r") Tj /F 7 Tf 4 Ts (\1) Tj /F 10 Tf 0 Ts (", shown)
        stream = f"{_PICTURE if number + 1 in pictures else ''}BT 12 TL 50 750 Td {shown} ET"
        objects += [
            f"<< /Type /Page /Parent 2 0 R /MediaBox [0 0 612 792] /Resources << {_FONTS} >> "
            f"/Contents {5 + 2 * number} 0 R >>",
            f"<< /Length {len(stream)} >>\nstream\n{stream}\nendstream",
        ]
    for number, (name, page) in enumerate(outline):
        following = f"/Next {first_mark + number + 1} 0 R" if outline[number + 1 :] else ""
        objects.append(f"<< /Title ({name}) /Dest [{2 + 2 * page} 0 R /Fit] {following} >>")
    objects.append(f"<< /Title ({title}) >>")
    text, offsets = "%PDF-1.4\n", []
    for number, body in enumerate(objects, 1):
        offsets.append(f"{len(text):010} 00000 n \n")
        text += f"{number} 0 obj\n{body}\nendobj\n"
    lock = f"/Encrypt << /Filter /Standard /V 1 /R 2 /P -1 /O ({'o' * 32}) /U ({'u' * 32}) >> /ID [(a) (a)]"
    trailer = f"<< /Size {len(objects) + 1} /Root 1 0 R /Info {len(objects)} 0 R {lock * encrypted} >>"
    table = f"xref\n0 {len(objects) + 1}\n0000000000 65535 f \n{''.join(offsets)}"
    return f"{text}{table}trailer\n{trailer}\nstartxref\n{len(text)}\n%%EOF\n".encode("latin-1")
