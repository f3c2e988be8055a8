"""All that needs PyTorch."""

from .lines import as_lines
from .watcher import Watcher

__all__ = ["Watcher", "as_lines"]
