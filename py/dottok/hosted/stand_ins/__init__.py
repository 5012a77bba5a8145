"""What takes the place of the modules that need cffi, a socket or a terminal. `building.pyodide` says whose."""
