"""The Excel and LibreOffice Calc add-ins. They move cells and decide nothing: `pot_engine.host` does."""
