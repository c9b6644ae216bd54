"""The sample of the ICF, as ClaML."""

from pathlib import Path

from lxml import etree

from annotations.site.samples.files import listed, outline

_KIND_BY_LENGTH = {1: "component", 2: "chapter", 9: "block", 4: "category", 5: "category"}
_RUBRICS = ("preferred", "definition", "inclusion", "exclusion")


def write_icf(folder: Path) -> Path:
    """Write the ICF categories around the sample MDS items."""
    root = etree.Element("ClaML", version="2.0.0")
    etree.SubElement(root, "Meta", name="lang", value="en")
    title = etree.SubElement(root, "Title", name="ICF", version="sample")
    title.text = "ICF sample, with unofficial descriptions"
    for tag, names in (("ClassKind", dict.fromkeys(_KIND_BY_LENGTH.values())), ("RubricKind", _RUBRICS)):
        kinds = etree.SubElement(root, f"{tag}s")
        for name in names:
            etree.SubElement(kinds, tag, name=name)

    lineage: list[etree._Element] = []
    for depth, (code, *fields) in outline("icf.txt"):
        element = etree.SubElement(root, "Class", code=code, kind=_KIND_BY_LENGTH[len(code)])
        lineage[depth:] = [element]
        if depth:
            parent = lineage[depth - 1]
            etree.SubElement(element, "SuperClass", code=parent.attrib["code"])
            parent.findall("Rubric")[0].addprevious(etree.Element("SubClass", code=code))
        for kind, field in zip(_RUBRICS, fields, strict=False):
            for text in listed(field):
                label = etree.SubElement(etree.SubElement(element, "Rubric", kind=kind), "Label")
                label.set("{http://www.w3.org/XML/1998/namespace}lang", "en")
                label.text = text

    folder.mkdir(parents=True, exist_ok=True)
    path = folder / "sample-icf.claml.xml"
    path.write_bytes(etree.tostring(root, encoding="UTF-8", xml_declaration=True, pretty_print=True))
    return path
