"""The programs that are timed. Each runs in its peer's own environment, so they import nothing of the benchmark."""
