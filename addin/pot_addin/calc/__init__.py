"""The LibreOffice Calc add-in. `office/` runs inside Calc, and `server` in our own Python."""
