import gzip

import pytest

from scoring.errors import InputError
from scoring.io import limits

TABLE = "code,label\n1,Kidney\n"
ROOTS = ["ClaML", 'RDF xmlns="http://www.w3.org/1999/02/22-rdf-syntax-ns#"', 'CodeSystem xmlns="http://hl7.org/fhir"']


def document(root, entities, body):
    name = root.split()[0]
    return f"<!DOCTYPE {name} [{entities}]><{root}>{body}</{name}>"


@pytest.mark.parametrize("root", ROOTS)
def test_entities_cannot_multiply(read, root):
    entities = '<!ENTITY e0 "ha">' + "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(10))
    with pytest.raises(InputError, match="expands its XML entities"):
        read("a.xml", document(root, entities, "&e10;"))


@pytest.mark.parametrize("root", ROOTS)
def test_an_external_entity_is_not_fetched(read, write, root):
    private = write("private.txt", "private words")
    with pytest.raises(InputError, match="external") as refusal:
        read("a.xml", document(root, f'<!ENTITY x SYSTEM "{private.as_uri()}">', "&x;"))
    assert "private words" not in str(refusal.value)


@pytest.mark.parametrize(
    "content",
    [
        "<ClaML>" + "<a>" * 5_000 + "</a>" * 5_000 + "</ClaML>",
        '{"resourceType": "CodeSystem", "concept": ' + "[" * 100_000 + "]" * 100_000 + "}",
        "@prefix : <http://example.org/> .\n:a :b " + "<<( :a :b " * 50_000 + ":c" + " )>>" * 50_000 + " .",
        "code,label,parent\n" + "".join(f"{n + 1},a,{n}\n" for n in range(limits.HIERARCHY_DEPTH + 1)),
    ],
    ids=["xml", "json", "turtle", "hierarchy"],
)
def test_deep_nesting_is_refused(read, content):
    with pytest.raises(InputError, match="limit"):
        read("deep", content)


def test_an_archive_that_swells_is_refused(read, zipped):
    swelling = TABLE.encode() + (b" " * 100_000 + b"\n") * 400
    for name, content in {"a.zip": zipped({"a.csv": swelling}), "a.csv.gz": gzip.compress(swelling)}.items():
        with pytest.raises(InputError, match="unpacks to more than the limit"):
            read(name, content)


def test_archives_nest_only_so_far(read, zipped):
    content = TABLE
    for _ in range(limits.ARCHIVE_DEPTH):
        content = zipped({"inner": content})
    assert read("a.zip", content)[0].codes == ["1"]
    with pytest.raises(InputError, match="more archives than the limit"):
        read("a.zip", zipped({"inner": content}))


def test_a_member_name_writes_nothing(read, zipped, tmp_path):
    assert read("upload/a.zip", zipped({"../escaped.csv": TABLE}))[0].codes == ["1"]
    assert [path.name for path in tmp_path.rglob("*") if path.is_file()] == ["a.zip"]


def test_a_stray_value_in_a_far_corner_is_refused(read, workbook):
    with pytest.raises(InputError, match="stray value"):
        read("a.xlsx", workbook(Codes={0: ["code", "label"], 1_000_000: [None] * 999 + ["x"]}))
