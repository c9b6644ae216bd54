import io
import zipfile

import pytest
import xlsxwriter

from scoring.io.terminologies import TerminologyOptions, read_terminology


@pytest.fixture
def write(tmp_path):
    def write_file(name, content):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return write_file


@pytest.fixture
def read(write):
    """Read one file as a terminology: `read("a.obo", text, language="de")` gives the terminology and the report."""
    return lambda name, content, **options: read_terminology(write(name, content), TerminologyOptions(**options))


@pytest.fixture(scope="session")
def links():
    return lambda terminology: set(terminology.edges.select("source", "type", "target").rows())


@pytest.fixture(scope="session")
def zipped():
    def pack(files):
        data = io.BytesIO()
        with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED) as archive:
            for name, content in files.items():
                archive.writestr(name, content)
        return data.getvalue()

    return pack


@pytest.fixture(scope="session")
def workbook():
    def build(**sheets):
        data = io.BytesIO()
        with xlsxwriter.Workbook(data, {"default_date_format": "dd/mm/yy"}) as book:
            for name, rows in sheets.items():
                sheet = book.add_worksheet(name)
                for number, row in rows.items() if isinstance(rows, dict) else enumerate(rows):
                    sheet.write_row(number, 0, row)
        return data.getvalue()

    return build
