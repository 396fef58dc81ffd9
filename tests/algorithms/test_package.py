"""The zip for the plugin repository, and the package for pip."""

import os
import re
import shutil
import subprocess
import sys
import zipfile

import pytest

from hyperpursuit.scripts.headless import Profile
from hyperpursuit.scripts.package import build, read_metadata

from builders import ROOT, read_raster


def python(*words, **options):
    done = subprocess.run([sys.executable, *words], capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def archive(tmp_path_factory):
    return build(tmp_path_factory.mktemp("dist"))


@pytest.fixture(scope="module")
def installed(archive, tmp_path_factory):
    """A folder with nothing in it but plugins/hyperpursuit, from the zip."""
    folder = tmp_path_factory.mktemp("installed")
    shutil.unpack_archive(archive, folder / "plugins")
    return folder


def test_the_zip_meets_the_repositorys_rules(archive):
    with zipfile.ZipFile(archive) as opened:
        names = opened.namelist()
    assert archive.stat().st_size < 25e6
    assert {name.split("/")[0] for name in names} == {"hyperpursuit"}
    assert not [name for name in names if re.search(r"/\.|__pycache__|/tests/", name)]
    metadata = read_metadata()
    for file in ("__init__.py", "metadata.txt", "LICENSE", metadata["icon"]):
        assert f"hyperpursuit/{file}" in names
    for key in ("name", "qgisMinimumVersion", "description", "about", "author", "email"):
        assert metadata[key]


def test_the_version_is_the_same_everywhere():
    version = read_metadata()["version"]
    assert f'version = "{version}"' in (ROOT / "pyproject.toml").read_text("utf-8")
    assert f"## {version}" in (ROOT / "CHANGELOG.md").read_text("utf-8")


def test_the_zip_passes_bandit(installed):
    assert not python("-m", "bandit", "--quiet", "--recursive", str(installed / "plugins"))


def test_the_zip_maps_the_sample_in_an_empty_profile(installed, tmp_path):
    profile = Profile(installed)
    data = profile.run("sampledata", OUTPUT=tmp_path / "a.tif", TRAINING=tmp_path / "a.gpkg")
    inputs = {"INPUT": data["OUTPUT"], "TRAINING": data["TRAINING"], "CLASS_FIELD": "class_id"}
    results = profile.run("classify", **inputs, OUTPUT=tmp_path / "map.tif")
    assert set(read_raster(results["OUTPUT"]).flat) == set(range(1, 17))


def test_pip_installs_core_and_it_needs_only_numpy_and_scipy(tmp_path):
    # A copy, because pip builds inside the folder that it is given.
    checkout = tmp_path / "any name"
    shutil.copytree(ROOT, checkout, ignore=shutil.ignore_patterns(".*", "build", "sample"))
    site = tmp_path / "site"
    python("-m", "pip", "install", "--no-deps", "--no-build-isolation", "--target", site, checkout)
    script = """
import sys
sys.modules.update(dict.fromkeys(["qgis", "osgeo", "sklearn"]))  # importing these now fails
from hyperpursuit import core
spectra = [[0, 1], [1, 0], [1, 1], [8, 9], [9, 8], [9, 9]]
print(core.__file__, *core.Classifier().fit(spectra, list("aaabbb")).predict([[0, 0], [8, 8]]))
"""
    printed = python("-c", script, cwd=tmp_path, env=os.environ | {"PYTHONPATH": str(site)})
    assert printed.strip() == f"{site / 'hyperpursuit' / 'core' / '__init__.py'} a b"
