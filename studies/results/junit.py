"""A study's verdicts as JUnit XML, which CI services display."""

import re
from pathlib import Path
from xml.etree import ElementTree as xml

from studies.results.files import atomic
from studies.results.result import Result

_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def write_junit(result: Result, path: Path) -> None:
    """A test case for each verdict, and one for the study itself, which holds its errors."""
    name = f"naga {result.provenance.study}"
    root = xml.Element("testsuites")
    suite = _add(root, "testsuite", name=name)
    study = _add(suite, "testcase", classname=name, name="The study completes")
    if errors := [str(problem) for problem in result.problems if problem.severity == "error"]:
        _add(study, "error", "\n".join(errors), message=errors[0])
    elif not result.passed:
        _add(study, "failure", message=result.answer)
    for verdict in result.test_cases():
        case = _add(suite, "testcase", classname=verdict.point, name=verdict.requirement)
        if verdict.passed:
            _add(case, "system-out", verdict.reason)
        else:
            message = f"{verdict.outcome}: {verdict.reason}"
            _add(case, "failure", type=verdict.outcome, message=message)
    for total, tag in (("tests", "testcase"), ("failures", "*/failure"), ("errors", "*/error")):
        suite.set(total, str(len(suite.findall(tag))))
    xml.indent(root)
    with atomic(path) as file:
        xml.ElementTree(root).write(file, encoding="utf-8", xml_declaration=True)


def _add(parent: xml.Element, tag: str, text: str = "", **attributes: str) -> xml.Element:
    element = xml.SubElement(parent, tag, {k: _NOT_XML.sub("?", v) for k, v in attributes.items()})
    element.text = _NOT_XML.sub("?", text)
    return element
