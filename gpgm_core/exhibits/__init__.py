"""The figures, tables and texts that can be asked for by name.

Each topic's module declares its ``EXHIBITS``, and ``catalogue.py`` gathers them. Pages, ``gpgm
export`` and the Python API all work from those declarations.
"""
