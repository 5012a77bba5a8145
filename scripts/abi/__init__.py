"""What scripts/generate_abi.py writes: the C headers, and every host's constants."""
