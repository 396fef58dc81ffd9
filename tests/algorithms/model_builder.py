"""Building Graphical Modeler models in code."""

from qgis.core import (
    QgsProcessingModelChildAlgorithm,
    QgsProcessingModelChildParameterSource,
    QgsProcessingModelOutput,
)

Source = QgsProcessingModelChildParameterSource


def output_of(step, name="OUTPUT"):
    return Source.fromChildOutput(step, name)


def add_step(model, name, algorithm, inputs, outputs=None):
    """Add a step. `inputs` are sources or plain values; `outputs` names the model's outputs."""
    step = QgsProcessingModelChildAlgorithm(algorithm)
    step.setChildId(name)
    step.setDescription(name)
    for parameter, value in inputs.items():
        source = value if isinstance(value, Source) else Source.fromStaticValue(value)
        step.addParameterSources(parameter, [source])
    results = {}
    for parameter, label in (outputs or {}).items():
        results[label] = QgsProcessingModelOutput(label, label)
        results[label].setChildId(name)
        results[label].setChildOutputName(parameter)
    step.setModelOutputs(results)
    model.addChildAlgorithm(step)
    model.updateDestinationParameters()
    return model.childAlgorithm(name)
