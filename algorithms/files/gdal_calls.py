"""Calling GDAL without changing how it behaves for the rest of QGIS."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager, nullcontext
from types import ModuleType
from typing import TypeVar

from osgeo import gdal, ogr

from ...core.errors import HyperpursuitError

Result = TypeVar("Result")


@contextmanager
def gdal_errors(problem: str, advice: str) -> Iterator[None]:
    """Turn any failure of GDAL in this thread into "`problem`: GDAL's reason. `advice`".

    Another plugin may have switched GDAL's exceptions on or off, and before GDAL 3.7 they
    cannot be set for one thread, so failures are caught in both forms.
    """
    failures: list[str] = []

    def record(severity: int, _number: int, message: str) -> None:
        if severity >= gdal.CE_Failure:
            failures.append(message)

    gdal.PushErrorHandler(record)
    try:
        with _exceptions_on(gdal), _exceptions_on(ogr):
            yield
    except RuntimeError as error:
        failures.append(str(error))
    finally:
        gdal.PopErrorHandler()
    if failures:
        reason = failures[0].partition("\n")[0].strip(" .")
        raise HyperpursuitError(f"{problem}{': ' if reason else ''}{reason}. {advice}")


def _exceptions_on(module: ModuleType) -> AbstractContextManager[object]:
    return getattr(module, "ExceptionMgr", nullcontext)()


def returned(result: Result | None) -> Result:
    """Within `gdal_errors`, stop at once if a call gave nothing. Some give no reason either."""
    if result is None:
        raise RuntimeError("")
    return result


def close(dataset: gdal.Dataset) -> None:
    """Within `gdal_errors`. Left to Python, a failure to close would be printed as a traceback."""
    # `Close` came with GDAL 3.8.
    getattr(gdal.Dataset, "Close", gdal.Dataset.__swig_destroy__)(dataset)


@contextmanager
def gdal_settings(settings: Mapping[str, str]) -> Iterator[None]:
    """Set configuration options for this thread alone, and put them back afterwards."""
    before = {name: gdal.GetThreadLocalConfigOption(name, None) for name in settings}
    for name, value in settings.items():
        gdal.SetThreadLocalConfigOption(name, value)
    try:
        yield
    finally:
        for name, value in before.items():
            gdal.SetThreadLocalConfigOption(name, value)
