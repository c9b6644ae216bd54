"""Maps from one release to another: suggestions, curators' decisions, review, exchange and ICF profiles."""
