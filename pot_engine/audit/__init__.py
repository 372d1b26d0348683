"""Records of answers, the programs pinned in a workbook, and recomputation with independent checks.

Everything here works on grids and gives cell writes, so files and live spreadsheets share it.
"""
