"""What a raster's metadata says about its bands, from the text that GDAL gives."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence

from ..descriptions import Band

NUMBER = r"[-+]?\d+\.?\d*(?:[eE][-+]?\d+)?"
NANOMETRES_IN = {"nano": 1.0, "nm": 1.0, "micro": 1e3, "um": 1e3, "µm": 1e3, "μm": 1e3}
# ENVI headers may keep band numbers or frequencies in their list of wavelengths.
NOT_LENGTHS = ("index", "wavenumber", "ghz", "mhz")


class BandMetadata:
    """A raster's metadata, as text. Keys may be in any case, with spaces or underscores.

    descriptions, band_items : each band's name, which may be empty, and its metadata.
    items, envi : the raster's own metadata, and that of its ENVI domain. That is an ENVI file's
        header, which a copy may keep in either.
    alpha : the numbers of the bands that are transparency.
    is_scaled : whether any band has a scale or an offset of its own.
    """

    def __init__(
        self,
        descriptions: Sequence[str],
        band_items: Sequence[Mapping[str, str]],
        items: Mapping[str, str],
        envi: Mapping[str, str],
        alpha: Sequence[int] = (),
        is_scaled: bool = False,
    ) -> None:
        self._descriptions, self._items = descriptions, _plain(items)
        self._header = self._items | _plain(envi)
        self._band_items = [_plain(each) for each in band_items]
        self.n_bands, self.alpha, self._is_scaled = len(descriptions), alpha, is_scaled

    def bands(self, reads_envi_keys: bool = True) -> tuple[Band, ...]:
        """Every band. Either all have a wavelength, alpha aside, or none has.

        The header's list of wavelengths serves where the bands lack their own.
        """
        numbers = [n for n in range(1, self.n_bands + 1) if n not in self.alpha]
        unit = (
            (self._header if reads_envi_keys else self._items).get("wavelength_units", "").lower()
        )
        found = _nanometres([self._stated_wavelength(number, unit) for number in numbers])
        if not found and reads_envi_keys and (listed := self._list("wavelength")):
            found = _nanometres([(listed[number - 1], unit) for number in numbers])
        wavelengths = dict(zip(numbers, found))
        return tuple(
            Band(number, name or f"Band {number}", wavelengths.get(number))
            for number, name in enumerate(self._descriptions, 1)
        )

    @property
    def bad_bands(self) -> list[int]:
        """Those that an ENVI bad-band list marks with 0, in the header or copied to each band."""
        flags = self._list("bbl") or [items.get("bbl", "1") for items in self._band_items]
        return [n for n, flag in enumerate(flags, 1) if _number(flag) == 0]

    @property
    def reflectance_factor(self) -> float:
        """What ENVI divides values by to get reflectance. A band's own scale already does that."""
        factor = _number(self._header.get("reflectance_scale_factor", ""))
        return factor if factor and 1e-30 < factor < 1e30 and not self._is_scaled else 1.0

    def _list(self, key: str) -> list[str]:
        """A number for each band, or nothing: a copy of some bands may keep the list of all."""
        listed = re.findall(NUMBER, self._header.get(key, ""))
        return listed if len(listed) == self.n_bands else []

    def _stated_wavelength(self, number: int, usual_unit: str) -> tuple[str, str]:
        """A band's own wavelength and its unit, from wherever the format keeps them."""
        items = self._band_items[number - 1]
        for key in ("wavelength", "netcdf_dim_wavelength", "netcdf_dim_wavelengths"):
            if key in items:
                return items[key], items.get("wavelength_units", "").lower() or usual_unit
        if micrometres := items.get("central_wavelength_um"):
            return micrometres, "um"
        pattern = r"(\d+\.?\d*) ?(nanomet|micromet|nm\b|[uµμ]m\b)"
        in_name = re.search(pattern, self._descriptions[number - 1].lower())
        return (in_name[1], in_name[2]) if in_name else ("", "")


def _plain(items: Mapping[str, str]) -> dict[str, str]:
    return {key.lower().replace(" ", "_"): text.strip() for key, text in items.items()}


def _number(text: str) -> float | None:
    return float(text) if re.fullmatch(NUMBER, text := text.strip("{} ")) else None


def _nanometres(stated: list[tuple[str, str]]) -> list[float]:
    """From each band's wavelength and unit. Nothing, unless all are lengths."""
    if not all(re.fullmatch(NUMBER, text) and unit not in NOT_LENGTHS for text, unit in stated):
        return []
    values = [float(text) for text, _ in stated]
    if not all(0 < value < 1e9 for value in values):
        return []
    factors = [nanometres_in(unit, max(values)) for _, unit in stated]
    return [round(value * factor, 6) for value, factor in zip(values, factors)]


def nanometres_in(unit: str, longest: float) -> float:
    """The size of a unit. If it is not stated, the `longest` wavelength given in it tells."""
    unstated = 1e3 if longest < 100 else 1.0  # no sensor works below 100 nm
    return next((nm for start, nm in NANOMETRES_IN.items() if unit.startswith(start)), unstated)
