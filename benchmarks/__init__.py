"""Timings and memory, measured beside the peers."""
