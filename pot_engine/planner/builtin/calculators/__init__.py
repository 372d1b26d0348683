"""Questions that are a known calculation on a known kind of table: loans, rate cards, exchange rates."""
