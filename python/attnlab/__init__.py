"""Records the attention of any model, for the attnlab program to show."""

from .notebook import show
from .program import find_program
from .recorder import Recorder

__all__ = ["Recorder", "find_program", "show"]
