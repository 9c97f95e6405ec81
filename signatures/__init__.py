"""Text in, facts out: the failures and the environment in a bug report."""

from signatures.errors import FixtrailError
from signatures.facts import Environment, Failure, Frame, Report
from signatures.parser import parse_report

__all__ = ["Environment", "Failure", "FixtrailError", "Frame", "Report", "parse_report"]
