"""From tokens to the things that they name in the tables."""
