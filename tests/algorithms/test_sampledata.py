from hyperpursuit.algorithms.sampledata import SampleData

from builders import read_raster, read_rows


def test_it_copies_the_scene_and_the_fields(run, tmp_path):
    results = run("sampledata", OUTPUT=tmp_path / "a.tif", TRAINING=tmp_path / "a.gpkg")
    assert read_raster(results["OUTPUT"]).shape == (145, 145, 200)
    assert len({row["class_name"] for row in read_rows(results["TRAINING"])}) == 16


def test_it_stays_in_the_main_thread_so_that_its_crs_outlives_the_run():
    assert SampleData().flags() & SampleData.Flag.FlagNoThreading


def test_it_runs_headless(qgis_process, tiny):
    results = qgis_process.run("sampledata", OUTPUT="TEMPORARY_OUTPUT", TRAINING=tiny.training)
    assert len(read_rows(results["TRAINING"])) == 43
