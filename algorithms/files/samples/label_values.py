"""What the values of a class field mean, however they were typed."""

from __future__ import annotations

import math
import re
import unicodedata
from collections.abc import Iterable, Sequence
from typing import Union

from qgis.core import NULL
from qgis.PyQt.QtCore import QDate, QDateTime, Qt

from ....core.descriptions import MAX_CLASSES
from ....core.errors import HyperpursuitError

Label = Union[int, float, str]

MAX_SAMPLES = 1_000_000
MAX_VALUE = 2_000_000_000
FEWEST_FOR_ID_FIELD = 51
NEARLY_ALL = 0.9
EMPTY_TEXTS = ("", "null", "nan")
UNDECODED = "\ufffd"  # what Qt and Python put for bytes that are not text in the encoding
WHOLE_NUMBER = re.compile(r"([+-]?\d{1,18})(\.0*|,00?)?")
DECIMAL_NUMBER = re.compile(r"[+-]?\d*[.,]\d+(e[+-]?\d+)?")


def text_of(attribute: object) -> str:
    """An attribute as text, without padding or invisible differences. Empty for NULL."""
    if attribute is None or attribute == NULL:
        return ""
    if isinstance(attribute, (QDate, QDateTime)):
        return str(attribute.toString(Qt.DateFormat.ISODate))
    if isinstance(attribute, bytes):  # as GDAL gives text that is not UTF-8
        attribute = attribute.decode("utf-8", "replace")
    visible = re.sub("[\u200b\ufeff]", "", str(attribute))
    return " ".join(unicodedata.normalize("NFC", visible).split())


def label_of(attribute: object) -> Label | None:
    """The same value for all spellings of a label, and None for an empty one.

    >>> [label_of(value) for value in (3.0, " 03 ", "3.0", " Bare  Soil", "", 2.5)]
    [3, 3, 3, 'bare soil', None, 2.5]
    """
    if isinstance(attribute, int):
        return int(attribute)
    if isinstance(attribute, float):
        if math.isnan(attribute):
            return None
        return int(attribute) if attribute.is_integer() else attribute
    text = unicodedata.normalize("NFKC", text_of(attribute)).casefold()
    if whole := WHOLE_NUMBER.fullmatch(text):
        return int(whole[1])
    return None if text in EMPTY_TEXTS else text


def sort_key(label: Label) -> tuple[bool, Label]:
    """Numbers first, then text."""
    return isinstance(label, str), label


def require_decoded(attributes: Iterable[object], field: str) -> None:
    """Refuse text that has lost letters, since different names may then look the same."""
    texts = sorted({text for text in attributes if isinstance(text, str)})
    if damaged := [text for text in texts if UNDECODED in text]:
        raise not_utf8_error(f"The field '{field}', with '{damaged[0]}',")
    if len(lost := [text for text in texts if re.fullmatch(r"\?[? -]*\?", text)]) > 1:
        raise HyperpursuitError(
            f"The field '{field}' holds '{lost[0]}' and '{lost[1]}', so its letters were probably "
            "lost when the file was saved. Save it again from the original, as UTF-8."
        )


def not_utf8_error(subject: str) -> HyperpursuitError:
    return HyperpursuitError(
        f"{subject} is not valid UTF-8 text. Save the file as UTF-8 (in Excel, as 'CSV UTF-8'), or "
        "add it to QGIS, choose its encoding under Layer Properties > Source, and use that layer. "
        "A shapefile can name its encoding in a .cpg file."
    )


def check_class_field(labels: Sequence[Label | None], field: str) -> None:
    """Refuse a field whose labels, one for each sample, cannot be classes."""
    given = [label for label in labels if label is not None]
    distinct = sorted(set(given), key=sort_key)
    all_different = len(distinct) > NEARLY_ALL * len(given)
    fractions = [
        label
        for label in distinct
        # As text, 1.1 and 1.2 may be the codes of a legend; then they recur.
        if isinstance(label, float) or (all_different and DECIMAL_NUMBER.fullmatch(str(label)))
    ]
    if not given:
        problem = "is empty in every sample. Fill it in, or choose another field"
    elif fractions:
        problem = (
            f"holds continuous values, such as {fractions[0]}. Choose a field of whole numbers "
            "or names as the class field"
        )
    elif all_different and len(given) >= FEWEST_FOR_ID_FIELD:
        problem = (
            f"looks like an id field: it has {len(distinct):,} different values in "
            f"{len(given):,} samples. Choose the field that holds the class"
        )
    elif len(distinct) > MAX_CLASSES:
        problem = (
            f"has {len(distinct):,} classes, and the limit is {MAX_CLASSES}. "
            "Merge classes, or choose another field"
        )
    elif huge := [label for label in distinct if isinstance(label, int) and abs(label) > MAX_VALUE]:
        problem = (
            f"holds {huge[0]}, and a map holds classes from {-MAX_VALUE:,} to {MAX_VALUE:,}. "
            "Use smaller numbers, or names"
        )
    else:
        return
    raise HyperpursuitError(f"The field '{field}' {problem}.")
