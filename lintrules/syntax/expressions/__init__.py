"""The expressions of CI files. Each host's syntax is parsed into the same tree, with GitHub's names."""
