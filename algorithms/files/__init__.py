"""Everything that is read from or written to disk, through GDAL and QGIS.

Imports run down this list, and then to `core`.

    matching, model_file, results    what joins several of the folders
    products/                        sensors' products, as delivered
    write/                           outputs and their styles
    maps/                            class maps and their references
    samples/                         vector layers, as labelled pixels
    raster/                          imagery
    colours, gdal_calls, memory,     what all may import
    workers
"""
