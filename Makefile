# scripts/qgis-python finds or installs QGIS. Whatever is installed goes in .env/.
QGIS := scripts/qgis-python
CHECK := .env/check/bin
OLDEST := .env/oldest
CONDA = $(shell command -v micromamba || command -v mamba || echo conda)
SOURCE := __init__.py plugin.py core algorithms panel scripts benchmarks

.PHONY: demo test test-oldest check format zip docs pictures experiments benchmark benchmark-preview

demo:  ## Classify the sample scene, into demo/
	@$(QGIS) -m hyperpursuit.scripts.demo

test:  ## All tests, or some: make test TESTS=tests/core
	$(QGIS) --with-tests -m pytest $(TESTS)

test-oldest: $(OLDEST)/ready  ## What needs no QGIS, on the oldest Python, numpy and scipy
	$(OLDEST)/bin/python -m pytest $(or $(TESTS),tests/core tests/test_loading.py)

check: $(CHECK)/ready  ## Style and types
	$(CHECK)/ruff check .
	$(CHECK)/ruff format --check .
	path=$$(mktemp -d) && ln -s "$$PWD" $$path/hyperpursuit && \
	    $(CHECK)/mypy $(addprefix $$path/hyperpursuit/,$(SOURCE)); \
	    status=$$?; rm -r $$path; exit $$status

format: $(CHECK)/ready
	$(CHECK)/ruff check --fix-only .
	$(CHECK)/ruff format .

zip:  ## The plugin, in dist/
	@python3 scripts/package.py

docs:  ## Remake the algorithm reference and build/hyperpursuit.ts for translators
	$(QGIS) -m hyperpursuit.scripts.reference

pictures:  ## Remake the screenshots in docs/; needs xvfb-run
	$(QGIS) -m hyperpursuit.scripts.pictures
	$(QGIS) -m hyperpursuit.scripts.report_pictures

experiments:  ## Reproduce the papers' experiments
	$(QGIS) --with-tests -m hyperpursuit.benchmarks.experiments

benchmark:  ## Time every algorithm
	$(QGIS) --with-tests -m hyperpursuit.benchmarks.timings

benchmark-preview:  ## Time the labelling panel; needs xvfb-run
	$(QGIS) --with-tests -m hyperpursuit.benchmarks.preview

$(CHECK)/ready: scripts/requirements-check.txt
	python3 -m venv .env/check
	$(CHECK)/pip install --quiet --requirement $<
	touch $@

$(OLDEST)/ready: tests/requirements-oldest.txt
	rm -rf $(OLDEST)
	$(CONDA) create --quiet --yes --prefix "$(CURDIR)/$(OLDEST)" \
	    --override-channels --channel conda-forge python=3.9 pip
	$(OLDEST)/bin/python -m pip install --quiet --only-binary :all: --requirement $<
	touch $@
