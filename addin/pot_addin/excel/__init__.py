"""The Excel add-in: VBA that reaches Python through xlwings, and what builds and installs it."""
