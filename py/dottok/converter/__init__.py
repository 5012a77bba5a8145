"""The converter: a source goes through a reader to a Spec, and through the writer to a .tok."""
