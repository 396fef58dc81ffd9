"""How soon the labelling panel's live map follows a new sample, and how long QGIS ever freezes."""
