"""The packages of a Python environment on this machine. Their files are read, and nothing of it is run."""
