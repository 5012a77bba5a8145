"""One module for each family of calls. They convert types; the core decides every id."""
