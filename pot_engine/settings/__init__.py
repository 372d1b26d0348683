"""Settings, and where they come from."""

from pot_engine.settings.load import load_settings
from pot_engine.settings.model import Settings

__all__ = ["Settings", "load_settings"]
