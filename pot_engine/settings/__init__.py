"""Settings, and where they come from."""

from pot_engine.settings.load import load_settings
from pot_engine.settings.model import Settings
from pot_engine.settings.save import save_settings

__all__ = ["Settings", "load_settings", "save_settings"]
