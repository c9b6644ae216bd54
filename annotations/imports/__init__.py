"""One flow for every kind of file: upload, preview, load in the background, report."""
