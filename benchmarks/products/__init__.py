"""`prepare` on full-size mocks of two products, beside GDAL's own programs."""
