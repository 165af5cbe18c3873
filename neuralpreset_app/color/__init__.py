"""Colour spaces, the lattice, tables and their lookup kernels."""
