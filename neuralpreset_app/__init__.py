"""Neural Preset: give a photo the look of another."""
