"""One reader or writer per file format, on one table reader."""
