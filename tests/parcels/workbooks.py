"""An empty sheet, then a table from B3. A cell is a number, its format and its text."""

import zipfile

import xlsxwriter
import xlwt

ODS_TYPE = "application/vnd.oasis.opendocument.spreadsheet"
NAMESPACES = " ".join(
    f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
    for name in ("office", "table", "text", "manifest")
)


def fill(sheet, header, rows, style):
    for column, name in enumerate(header, 1):
        sheet.write(2, column, name)
    for row, cells in enumerate(rows, 3):
        for column, (number, code, _) in enumerate(cells, 1):
            sheet.write(row, column, number, style(code))


def write_xlsx(path, header, rows):
    with xlsxwriter.Workbook(path) as book:
        book.add_worksheet("Notes")
        fill(book.add_worksheet(), header, rows, lambda code: book.add_format({"num_format": code}))


def write_xls(path, header, rows):
    book = xlwt.Workbook()
    book.add_sheet("Notes")
    fill(book.add_sheet("Roll"), header, rows, lambda code: xlwt.easyxf(num_format_str=code))
    book.save(path)


def write_ods(path, header, rows):
    def cell(text, number=None):
        kind = '"string"' if number is None else f'"float" office:value="{number}"'
        return (
            f"<table:table-cell office:value-type={kind}><text:p>{text}</text:p></table:table-cell>"
        )

    def row(cells, repeats=1):
        start = f'<table:table-row table:number-rows-repeated="{repeats}"><table:table-cell/>'
        return f"{start}{''.join(cells)}</table:table-row>"

    table = row([], 2) + row(map(cell, header))
    table += "".join(row(cell(text, number) for number, _, text in cells) for cells in rows)
    sheets = "".join(
        f'<table:table table:name="{name}">{content}</table:table>'
        for name, content in {"Notes": row([]), "Roll": table}.items()
    )
    body = f"<office:body><office:spreadsheet>{sheets}</office:spreadsheet></office:body>"
    with zipfile.ZipFile(path, "w") as book:
        book.writestr("mimetype", ODS_TYPE)
        book.writestr("styles.xml", '<number min-integer-digits="5"/>')
        book.writestr("META-INF/manifest.xml", f"<manifest:manifest {NAMESPACES}/>")
        book.writestr(
            "content.xml", f"<office:document-content {NAMESPACES}>{body}</office:document-content>"
        )


WRITERS = {"xlsx": write_xlsx, "xls": write_xls, "ods": write_ods}
