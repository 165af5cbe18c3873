"""Recipes, planning names and running a batch."""
