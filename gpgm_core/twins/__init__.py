"""Twins: programs that are the same but for one subtree, which is thus why their fitness differs.

They need nothing but programs and fitness. From them come the edges that fitness favours, and the
code that is inert.
"""
