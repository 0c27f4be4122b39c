"""The brief narration: a few lines for a stop, and the reasons that no event gives."""

from controller.analysis.narration.brief import BriefNarrator
from controller.analysis.narration.lines import Line

__all__ = ["BriefNarrator", "Line"]
