"""The habits of other libraries, over dottok's public API only. Nothing here imports those libraries."""
