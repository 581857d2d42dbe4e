"""The draft that staff edit, and the releases that customers talk to."""

from .edges import Consultation, Handoff, Route
from .parts import Part
from .providers import Provider
from .releases import DraftEdit, Release
from .rules import Rule
from .teams import Agent, ContextField, Team

__all__ = [
    "Agent",
    "Consultation",
    "ContextField",
    "DraftEdit",
    "Handoff",
    "Part",
    "Provider",
    "Release",
    "Route",
    "Rule",
    "Team",
]
