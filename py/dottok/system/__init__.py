"""What dottok needs of the machine: files, folders and the terminal. Nothing here knows of tokenizers."""
