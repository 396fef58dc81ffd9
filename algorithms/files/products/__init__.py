"""From products as delivered, and any other rasters, to one image.

    recognise, sensors/, inputs    each gives a `description` of what it was handed
    common_grid                    chooses the image's grid
    writer                         writes any descriptions, by masks, geotiff, vrt and display
    delivery, containers, swath    files in folders and archives; arrays in HDF5 and netCDF
    description, sources, place    what all of these share

It may import `write`, `raster`, the shared modules of `files`, and `core`.
"""
