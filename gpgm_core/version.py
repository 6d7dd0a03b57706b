"""The version, which the package, the command and the Python API all take from here."""

__version__ = "0.1.0"
