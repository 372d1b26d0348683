"""The code that runs inside LibreOffice, as the package `pot_calc`.

LibreOffice has a Python of its own, which may be as old as 3.8 and has none of our packages.
So these modules use only the standard library and UNO, and reach the engine through a pipe.
"""
