"""Where a value came from, what happened to it and how it is used, in words that shell, jq and Python share."""
