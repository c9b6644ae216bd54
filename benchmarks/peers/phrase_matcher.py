"""spaCy's bare PhraseMatcher over a JSON file of `names` and `texts`. Prints the CPU seconds that matching took."""

import json
import sys
import time
from pathlib import Path

import spacy
from spacy.matcher import PhraseMatcher


def main() -> None:
    work = json.loads(Path(sys.argv[1]).read_text(encoding="utf-8"))
    nlp = spacy.blank("en")
    matcher = PhraseMatcher(nlp.vocab, attr="LOWER")
    for code, names in work["names"].items():
        matcher.add(code, list(nlp.tokenizer.pipe(names)))
    started = time.process_time()
    for document in nlp.tokenizer.pipe(work["texts"]):
        matcher(document)
    print([time.process_time() - started])


if __name__ == "__main__":
    main()
