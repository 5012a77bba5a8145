"""From a Spec to what the file will hold: steps, the vocabulary, added tokens and boundaries."""
