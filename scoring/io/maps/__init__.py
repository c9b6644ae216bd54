"""Maps in and out: one module per format."""

from scoring.io.maps.reading import MapFile, read_map
from scoring.io.maps.writing import EXPORTS, Export, write_map

__all__ = ["EXPORTS", "Export", "MapFile", "read_map", "write_map"]
