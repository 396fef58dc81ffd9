"""Changing a layer's samples and classes, each change as one step of QGIS's own Undo.

A class is a category of the layer's style, so it can exist before its first sample, and `classify`
gives the map its name and colour.
"""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import ClassVar, NamedTuple

from qgis.core import (
    QgsCategorizedSymbolRenderer,
    QgsCoordinateReferenceSystem,
    QgsFeatureRenderer,
    QgsFeatureRequest,
    QgsFillSymbol,
    QgsGeometry,
    QgsMarkerSymbol,
    QgsProject,
    QgsRectangle,
    QgsRendererCategory,
    QgsVectorLayer,
    QgsVectorLayerUtils,
    QgsWkbTypes,
)
from qgis.PyQt import sip
from qgis.PyQt.QtGui import QColor
from qgis.PyQt.QtWidgets import QUndoCommand

from ...core.descriptions import MAX_CLASSES, MapClass
from ...core.errors import HyperpursuitError
from ...core.monitor import SILENT
from ..files.colours import with_colours
from ..files.samples.label_values import Label, label_of, text_of
from ..files.samples.outlines import POINT
from ..files.write.layer_style import own_styles, save_style
from ..files.write.outputs import Location, Outputs
from ..files.write.vector_output import Layer, make_fields, write_layer
from .learning import Census

CLASS_FIELD = "class"


class SampleClass(NamedTuple):
    """`value` is what a new sample gets in the class field."""

    label: Label
    value: object
    name: str
    colour: str
    n_samples: int


def new_sample_layer(path: Path, crs: QgsCoordinateReferenceSystem) -> QgsVectorLayer:
    """An empty GeoPackage of polygons, at the top of the project."""
    if path.exists():
        raise HyperpursuitError(
            f"{path.name} exists already. Give another name, or add that file to the project."
        )
    empty = Layer(make_fields({CLASS_FIELD: str}), [], QgsWkbTypes.Type.Polygon, crs)
    with Outputs() as outputs:
        outputs.add("Samples", Location(path, path.stem))
        write_layer(empty, outputs.staged("Samples"), path.stem, SILENT)
        outputs.publish()
    options = QgsVectorLayer.LayerOptions()
    options.skipCrsValidation = True
    layer = QgsVectorLayer(f"{path}|layername={path.stem}", path.stem, "ogr", options)
    layer.setRenderer(QgsCategorizedSymbolRenderer(CLASS_FIELD, []))
    save_style(layer)
    QgsProject.instance().addMapLayer(layer, False)
    QgsProject.instance().layerTreeRoot().insertLayer(0, layer)
    return layer


def likely_class_field(layer: QgsVectorLayer) -> str:
    """The field that the style goes by, or else one that is named like a class. May be empty."""
    names, renderer = layer.fields().names(), layer.renderer()
    styled = renderer.classAttribute().strip('"') if _is_categorised(renderer) else ""
    return styled if styled in names else next((n for n in names if "class" in n.lower()), "")


class SampleLayer:
    """`census` is what was last read of the features, which may be a moment old."""

    def __init__(self, layer: QgsVectorLayer, field: str) -> None:
        self.layer, self.field = layer, field
        self.census: Census | None = None
        self._classes: list[SampleClass] | None = None

    def refresh(self, census: Census | None = None) -> None:
        """Call this when the style has changed, or with a new census."""
        self.census, self._classes = census or self.census, None

    @property
    def kind(self) -> int:
        return self.layer.geometryType()

    @property
    def classes(self) -> list[SampleClass]:
        """In the style's order, which new classes do not disturb; then any that it lacks."""
        # Kept, since each call into QGIS may have to wait for a worker to give up Python's lock.
        if self._classes is None:
            self._classes = self._read_classes()
        return self._classes

    def _read_classes(self) -> list[SampleClass]:
        legend, values = (self.census.legend, self.census.values) if self.census else ({}, {})
        found: dict[Label, SampleClass] = {}
        for category in self._categories():
            value, symbol = category.value(), category.symbol()
            if (label := label_of(value)) is not None and label not in found and symbol:
                name = text_of(category.label() if isinstance(label, int) else "") or text_of(value)
                count = sum(values.get(label, {}).values())
                found[label] = SampleClass(label, value, name, symbol.color().name(), count)
        for label, each in legend.items():
            value, count = values[label].most_common(1)[0][0], sum(values[label].values())
            found.setdefault(label, SampleClass(label, value, each.name, each.colour, count))
        return list(found.values())

    def add_sample(self, geometry: QgsGeometry, of_class: SampleClass) -> None:
        """`geometry` is in the layer's CRS."""
        with self._editing(f"Add a sample of {of_class.name}"):
            if of_class.label not in (label_of(each.value()) for each in self._categories()):
                self._restyle()
            # A number in a style is text, once the style has been saved and loaded.
            value = self.layer.fields()[self._column].convertCompatible(of_class.value)
            for part in geometry.coerceToType(self.layer.wkbType()):
                feature = QgsVectorLayerUtils.createFeature(self.layer, part, {self._column: value})
                self._require(self.layer.addFeature(feature))

    def erase_at(self, box: QgsRectangle) -> None:
        """Delete the smallest sample that touches a box."""
        request = QgsFeatureRequest(box).setFlags(QgsFeatureRequest.Flag.ExactIntersect)
        if not (touched := list(self.layer.getFeatures(request))):
            raise HyperpursuitError("There is no sample there.")
        with self._editing("Erase a sample"):
            smallest = min(touched, key=lambda each: each.geometry().area())
            self._require(self.layer.deleteFeature(smallest.id()))

    def add_class(self, name: str) -> Label:
        label, classes = self._check_name(name), self.classes
        if len(classes) >= MAX_CLASSES:
            raise HyperpursuitError(f"A map holds at most {MAX_CLASSES} classes.")
        value: object = text_of(name)
        if self.layer.fields()[self._column].isNumeric():
            label = value = 1 + max(
                (c.label for c in classes if isinstance(c.label, int)), default=0
            )
        coloured = [MapClass(0, each.name, each.colour) for each in classes]
        colour = with_colours([*coloured, MapClass(0, name, "")])[-1].colour
        with self._editing(f"Add the class {name}"):
            self._restyle(None, SampleClass(label, value, text_of(name), colour, 0))
        return label

    def rename(self, old: SampleClass, name: str) -> Label:
        """A numbered class keeps its number."""
        label, name = self._check_name(name, old), text_of(name)
        new = old._replace(name=name)
        with self._editing(f"Rename {old.name}"):
            if isinstance(old.label, str):
                new = new._replace(label=label, value=name)
                self._relabel(old, name)
            self._restyle(old, new)
        return new.label

    def recolour(self, old: SampleClass, colour: str) -> None:
        with self._editing(f"Recolour {old.name}"):
            self._restyle(old, old._replace(colour=colour))

    def merge(self, old: SampleClass, into: SampleClass) -> None:
        with self._editing(f"Merge {old.name} into {into.name}"):
            self._relabel(old, self.layer.fields()[self._column].convertCompatible(into.value))
            self._restyle(old, None)

    def remove(self, old: SampleClass) -> None:
        """With its samples."""
        with self._editing(f"Remove {old.name}"):
            for member in self._members(old):
                self._require(self.layer.deleteFeature(member))
            self._restyle(old, None)

    def save(self) -> None:
        if self.layer.isEditable() and not self.layer.commitChanges(False):
            reasons = " ".join(" ".join(self.layer.commitErrors()).split())
            raise HyperpursuitError(f"The samples are not saved, but are still here. {reasons}")

    def save_classes(self) -> None:
        """Into a file whose style is ours. Any other layer's style is left to the project."""
        if self.layer.providerType() == "ogr" and own_styles(self.layer):
            save_style(self.layer)

    @property
    def _column(self) -> int:
        if (column := self.layer.fields().lookupField(self.field)) < 0:
            raise HyperpursuitError(f"The field '{self.field}' is gone. Choose the class field.")
        return column

    def _categories(self) -> list[QgsRendererCategory]:
        """Those of the style, if it goes by the class field, with one value each."""
        renderer = self.layer.renderer()
        if not _is_categorised(renderer) or renderer.classAttribute().strip('"') != self.field:
            return []
        categories = []
        for each in renderer.categories():
            if isinstance(each.value(), list):
                categories += [
                    QgsRendererCategory(value, each.symbol().clone(), text_of(value))
                    for value in each.value()
                ]
            else:
                categories.append(QgsRendererCategory(each))
        return categories

    def _check_name(self, name: str, own: SampleClass | None = None) -> Label:
        field = self.layer.fields()[self._column]
        if (label := label_of(name)) is None:
            raise HyperpursuitError(f"'{name}' cannot name a class, since it means no class.")
        for other in self.classes:
            taken = label == label_of(other.name) or (
                label == other.label and not field.isNumeric()
            )
            if taken and not (own and own.label == other.label):
                raise HyperpursuitError(
                    f"There is a class '{other.name}' already. To join two classes, use Merge."
                )
        if not field.isNumeric() and 0 < field.length() < len(text_of(name).encode()):
            raise HyperpursuitError(
                f"The field '{self.field}' holds only {field.length()} letters. Shorten the name."
            )
        return label

    def _members(self, of_class: SampleClass) -> list[int]:
        column = self._column
        request = QgsFeatureRequest().setFlags(QgsFeatureRequest.Flag.NoGeometry)
        features = self.layer.getFeatures(request.setSubsetOfAttributes([column]))
        return [each.id() for each in features if label_of(each[column]) == of_class.label]

    def _relabel(self, old: SampleClass, value: object) -> None:
        for member in self._members(old):
            self._require(self.layer.changeAttributeValue(member, self._column, value))

    def _restyle(self, old: SampleClass | None = None, new: SampleClass | None = None) -> None:
        """Give every class a category, and put `new` in the place of `old`, or else last.

        The user's own symbols are kept, if the style went by the class field.
        """
        categories = self._categories()
        styled = {label_of(each.value()) for each in categories}
        categories += [self._category(each) for each in self.classes if each.label not in styled]
        changed = [] if old or not new else [self._category(new)]
        kept = []
        for category in categories:
            if old and label_of(category.value()) == old.label:
                if not new:
                    continue
                symbol = category.symbol().clone()
                colour = QColor(new.colour)
                colour.setAlpha(symbol.color().alpha())
                symbol.setColor(colour)
                category = QgsRendererCategory(new.value, symbol, new.name)
            kept.append(category)
        renderer = QgsCategorizedSymbolRenderer(self.field, kept + changed)
        self.layer.undoStack().push(_Restyle(self.layer, renderer))

    def _category(self, each: SampleClass) -> QgsRendererCategory:
        """Edged in white, since a sample lies on a preview of its own colour."""
        edged = {"color": each.colour, "outline_color": "white", "outline_width": "0.4"}
        kind = QgsMarkerSymbol if self.kind == POINT else QgsFillSymbol
        return QgsRendererCategory(
            each.value, kind.createSimple(edged | {"size": "2.6"}), each.name
        )

    @contextmanager
    def _editing(self, words: str) -> Iterator[None]:
        self._require(self.layer.isEditable() or self.layer.startEditing())
        self.layer.beginEditCommand(words)
        try:
            yield
        except Exception:
            self.layer.destroyEditCommand()
            raise
        self.layer.endEditCommand()
        self.layer.triggerRepaint()

    def _require(self, succeeded: bool) -> None:
        if not succeeded:
            raise HyperpursuitError(
                f"'{self.layer.name()}' cannot be edited. Export it as a GeoPackage, and use that."
            )


def _is_categorised(renderer: QgsFeatureRenderer | None) -> bool:
    return isinstance(renderer, QgsCategorizedSymbolRenderer)


class _Restyle(QUndoCommand):
    """QGIS keeps styles out of a layer's edits, but here Undo must bring a class back whole."""

    # The undo stack holds only the C++ half of each.
    _alive: ClassVar[list[_Restyle]] = []

    def __init__(self, layer: QgsVectorLayer, renderer: QgsFeatureRenderer) -> None:
        super().__init__()
        self._layer, self._before, self._after = layer, layer.renderer().clone(), renderer
        self._alive[:] = [self, *(each for each in self._alive if not sip.isdeleted(each))]

    def redo(self) -> None:
        self._apply(self._after)

    def undo(self) -> None:
        self._apply(self._before)

    def _apply(self, renderer: QgsFeatureRenderer) -> None:
        self._layer.setRenderer(renderer.clone())
        self._layer.triggerRepaint()
