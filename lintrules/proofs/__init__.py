"""The runner behind `honestlint verify`: the only code that runs commands from a user's files."""
