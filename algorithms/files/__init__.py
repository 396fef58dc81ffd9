"""Reading and writing: rasters, training layers, styles, the model file and reports."""
