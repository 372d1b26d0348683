"""Files to and from `Grid`. This package knows nothing of finance."""
