"""Every command that works on files, as a whole process, at three sizes.

They run in the order of a user's first day, so each finds only what the ones before it have cached.
"""

import argparse

from benchmarks.inputs import SIZES, Inputs, add_sizes_argument, scratch
from benchmarks.measure import BySize, timed_command

HELP_SECONDS = 0.3


def lines(inputs, folder):
    release, scores = ["--terminology", inputs.release], folder / "scores.tsv"
    return {
        "`inspect` a release": ["inspect", inputs.release],
        "`normalize` notes": ["normalize", inputs.notes, *release, "--output", folder / "mentions.parquet"],
        "`normalize --evaluate`": ["normalize", inputs.labelled_notes, *release, "--evaluate"],
        "`discover` pairs in notes": ["discover", inputs.notes, *release],
        "`score` a list of pairs": ["score", inputs.pairs, *release, "--output", scores],
        "`agreement` of ratings": ["agreement", inputs.ratings],
        "`evaluate` scores against ratings": ["evaluate", scores, inputs.ratings],
        "`map --lexical` items to a release": ["map", inputs.items, inputs.target.release, "--lexical"],
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    add_sizes_argument(parser)
    with BySize() as table:
        for size in table.each(SIZES[name] for name in parser.parse_args().sizes):
            with scratch() as folder:
                table.add("Commands", "`--help`", timed_command("--help", repeat=5), HELP_SECONDS)
                for work, line in lines(Inputs(size, folder), folder).items():
                    table.add("Commands", work, timed_command(*line))


if __name__ == "__main__":
    main()
