"""One module for each output format, with `render(report, colour) -> str`."""

from importlib import import_module

from lintrules.engine.report import Report

FORMATS = (
    "text",
    "concise",
    "json",
    "sarif",
    "github",
    "gitlab",
)


def render(name: str, report: Report, colour: bool = False) -> str:
    text: str = import_module(f"lintrules.reporters.{name}").render(report, colour)
    return text
