"""Ask a spreadsheet a question, and get an exact answer with its trace."""
