"""Trains the temporal models, as docs/temporal-training.md describes."""
