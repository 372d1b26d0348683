"""Measurements beside peers. `python -m benchmarks --help` lists them."""
