"""Grid to table: headers, sections, totals, periods, typed cells and units."""
