"""Diagrams of concepts, laid out on the server and drawn as SVG by templates/terminologies/drawing.html."""
