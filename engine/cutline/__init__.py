"""The Cutline engine: cache model, billing, figures and diagnosis.

It uses the standard library alone and reads no clock, file or network, so the same code runs in
the build, in the reader's browser and on the command line.
"""
