"""From .tok to .tok: changing, comparing and describing a file without its source."""
