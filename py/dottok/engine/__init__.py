"""Runs the core: its two backends, the calling convention and the pool of encoders."""
