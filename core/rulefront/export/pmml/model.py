"""A rule set as a TreeModel of one level, whose first true node decides and is named by its rule number.

A RuleSetModel would be the closer fit, but pypmml does not report which of its rules fired. A predicate on a
missing value is unknown, which a node treats as false, as the rules do. Totals, shares and distances are
derived fields, which the nodes test. Only a sum of amounts is no tree, but a RegressionModel.
"""

from xml.etree.ElementTree import Element, SubElement, indent, tostring

from rulefront import __version__
from rulefront.data.task import CLASSIFICATION, REGRESSION, Task
from rulefront.export.columns import column_readings
from rulefront.export.contents import description, refuse_characters, unused_name
from rulefront.export.pmml.amounts import AmountBody
from rulefront.export.pmml.cells import data_field
from rulefront.export.pmml.classes import ClassBody
from rulefront.rules.ruleset import RuleSet

_BODIES: dict[Task, type[ClassBody | AmountBody]] = {CLASSIFICATION: ClassBody, REGRESSION: AmountBody}
_NOT_IN_XML = r"[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]"


def write_pmml(ruleset: RuleSet) -> str:
    refuse_characters(ruleset, _NOT_IN_XML, "PMML")
    readings = column_readings(ruleset)
    body = _BODIES[ruleset.task](ruleset, readings)
    target = unused_name(body.target_name, readings)

    root = Element("PMML", xmlns="http://www.dmg.org/PMML-4_4", version="4.4")
    header = SubElement(root, "Header", description=description(ruleset))
    SubElement(header, "Application", name="Rulefront", version=__version__)
    dictionary = SubElement(root, "DataDictionary", numberOfFields=str(len(readings) + 1))
    dictionary.extend([data_field(column, reading) for column, reading in readings.items()])
    dictionary.append(body.target_field(target))

    root.append(model := body.model())
    schema = SubElement(model, "MiningSchema")
    for column in readings:
        SubElement(schema, "MiningField", name=column, invalidValueTreatment="asMissing")
    SubElement(schema, "MiningField", name=target, usageType="target")
    model.extend(body.elements())
    indent(root)
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{tostring(root, encoding="unicode")}\n'
