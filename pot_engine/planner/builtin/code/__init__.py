"""From a query to program text. `compose` is the way in."""
