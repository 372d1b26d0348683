"""Measuring a planner on cases: jobs that also say which answer is expected."""
