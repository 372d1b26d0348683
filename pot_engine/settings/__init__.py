"""Settings, and where they come from."""

from pot_engine.settings.model import Settings

__all__ = ["Settings"]
