"""What transformers' AutoTokenizer makes of a model's folder, which is often not what its tokenizer.json says."""
