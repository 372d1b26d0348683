"""What the public functions and the commands share: from a source and a question to an answer."""
