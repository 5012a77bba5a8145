"""The converter under Pyodide, for `dottok-cli` and the playground.

Their JavaScript, in wasm/cli, supplies the module `dottok_host`. `dottok.building.pyodide` makes the archive that runs.
"""
