"""Data, perturbations, trainers, pruning and evaluation."""
