"""Builds the Cutline site, and holds everything that touches a file, a process or a terminal."""
