"""Python text to tree, with libcst. Importing this package does not load libcst; `tree` and `strings` do."""
