"""From tagged items to a query. `parse` is the way in."""
