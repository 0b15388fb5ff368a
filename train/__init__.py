"""Trains Twofold's models; docs/training.md is the manual."""
