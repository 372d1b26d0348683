"""The steps behind `Edit`: each changes the bytes that it must, and copies the rest."""
