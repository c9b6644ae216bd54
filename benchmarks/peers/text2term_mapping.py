"""Map labels to named concepts with text2term's TF-IDF mapper. The JSON file named first holds both."""

import json
import sys
from pathlib import Path

from text2term.term import OntologyTerm
from text2term.tfidf_mapper import TFIDFMapper

given = json.loads(Path(sys.argv[1]).read_text(encoding="utf-8"))
terms = {
    code: OntologyTerm(f"http://purl.obolibrary.org/obo/HP_{number:07}", {label}, synonyms=set(synonyms))
    for number, (code, label, synonyms) in enumerate(given["target"])
}
codes, labels = map(list, zip(*given["source"], strict=True))
TFIDFMapper(terms).map(labels, codes, max_mappings=5).to_csv(sys.stdout, sep="\t")
