"""Touchstone files, tables and kits in; checked arrays out."""
