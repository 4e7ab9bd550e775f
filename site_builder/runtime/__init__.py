"""The Python runtime that readers download: Pyodide, with only the modules that it needs."""
