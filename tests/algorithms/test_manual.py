"""The manual is true: its commands run, its links lead somewhere, and its code examples hold."""

import doctest
import importlib
import pkgutil
import re
import shlex
import shutil
from xml.etree import ElementTree

import pytest
from qgis.PyQt.QtCore import QCoreApplication, QTranslator

import hyperpursuit
from hyperpursuit.algorithms.classify import Classify
from hyperpursuit.scripts import demo
from hyperpursuit.scripts.reference import reference_page, translation_template

from builders import ROOT, SAMPLE, read_raster

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]


def commands(page):
    pattern = r"(?<!<!-- not run -->\n)^```sh\n(qgis_process.*?)^```"
    blocks = "".join(re.findall(pattern, page.read_text("utf-8"), re.DOTALL | re.MULTILINE))
    return [shlex.split(line) for line in blocks.replace("\\\n", "").splitlines()]


@pytest.mark.parametrize("page", list(filter(commands, PAGES)), ids=lambda page: page.stem)
def test_the_commands_run(qgis_process, page, tmp_path, monkeypatch):
    shutil.copytree(SAMPLE, tmp_path / "sample")
    monkeypatch.chdir(tmp_path)
    for _, *words in commands(page):
        done = qgis_process.call(*words)
        # Enabling a plugin that is already enabled is an error to some versions.
        assert done.returncode == 0 or words[0] == "plugins", done.stderr


def test_the_demo_says_where_its_results_are(tmp_path, capsys):
    demo.main(tmp_path)
    printed = capsys.readouterr().out
    assert str(tmp_path / "map.tif") in printed and str(tmp_path / "report.html") in printed
    assert read_raster(tmp_path / "map.tif").shape == (145, 145)


def test_links_lead_somewhere():
    links = [
        page.parent / target
        for page in PAGES
        for target in re.findall(r"\]\((?!http)([^)#]+)", page.read_text("utf-8"))
    ]
    assert not [link for link in links if not link.exists()]
    assert set(PAGES[1:]) <= set(links)


def test_links_to_headings_find_them():
    def anchors(page):
        headings = re.findall(r"^#+ (.*)", page.read_text("utf-8"), re.MULTILINE)
        return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}

    links = [
        (page.parent / (target or page.name), anchor)
        for page in PAGES
        for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#([^)]+)", page.read_text("utf-8"))
    ]
    assert links
    assert not [(target, anchor) for target, anchor in links if anchor not in anchors(target)]


def test_the_architecture_names_only_files_that_exist():
    text = (ROOT / "docs" / "development" / "architecture.md").read_text("utf-8")
    paths = re.findall(r"`(\w+/[\w/.]*)`", text)
    assert paths
    assert not [path for path in paths if not (ROOT / path).exists()]


def test_the_reference_is_up_to_date():
    assert (ROOT / "docs" / "reference" / "algorithms.md").read_text("utf-8") == reference_page(), (
        "make docs"
    )


def test_the_examples_in_docstrings_hold():
    attempted = 0
    for package in ("core", "algorithms"):
        prefix = f"{hyperpursuit.__name__}.{package}."
        for module in pkgutil.walk_packages([str(ROOT / package)], prefix):
            result = doctest.testmod(importlib.import_module(module.name))
            assert not result.failed, module.name
            attempted += result.attempted
    assert attempted


def test_the_template_for_translators_has_the_texts_that_are_looked_up():
    sources = {each.text for each in ElementTree.fromstring(translation_template()).iter("source")}

    class Shouting(QTranslator):
        def translate(self, context, text, *_):
            return text.upper() if context == "hyperpursuit" and text in sources else text

    QCoreApplication.installTranslator(translator := Shouting())
    try:
        algorithm = Classify()
        algorithm.initAlgorithm()
        texts = [algorithm.displayName(), algorithm.group(), algorithm.shortHelpString()]
    finally:
        QCoreApplication.removeTranslator(translator)
    for parameter in algorithm.parameterDefinitions():
        texts += [parameter.description(), parameter.help()]
    assert all(text.isupper() for text in texts)
