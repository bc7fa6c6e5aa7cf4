"""A run as a folder of plain files."""
