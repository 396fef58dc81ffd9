"""One module a sensor. Each has a `NAME`, and `describe`, which returns a `Description`.

A product with a metadata file has a `SIGNATURE` to find in the file's first bytes; one in HDF5
or netCDF has `recognises`. They may import the modules of `products` that read.
"""
