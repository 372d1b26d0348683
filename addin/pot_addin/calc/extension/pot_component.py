"""What LibreOffice loads. It puts the `pythonpath` folder beside this file on its Python's path."""

from pot_calc.component import implementations

g_ImplementationHelper = implementations()
