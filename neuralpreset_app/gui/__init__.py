"""The editor's window: the only package that imports Qt."""
