# QGIS for machines that have none. `make demo` and `make test` create this when they need it.
name: hyperpursuit
channels:
  - conda-forge
  - nodefaults
dependencies:
  - qgis=3.44
  - numpy
  - scipy
  - pip
