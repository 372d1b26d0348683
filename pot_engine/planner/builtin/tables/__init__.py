"""A table as the planner sees it: a cube of measures under coordinates, one of which is time."""
