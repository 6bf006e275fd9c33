"""One folder a family and one file a rule. `catalogue` finds them; a module whose name starts with `_` is a helper."""
