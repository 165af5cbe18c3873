"""From a photo and an edit to a table and pixels; presets and shoots."""
