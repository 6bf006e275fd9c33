"""Facts about commands and APIs: TOML tables with their sources, and a typed loader for each."""
