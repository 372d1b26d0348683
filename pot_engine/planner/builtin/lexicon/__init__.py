"""Words: tokens, and the vocabulary that gives them meaning, which is data."""
