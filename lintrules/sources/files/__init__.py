"""Which of the project's files some code reads or lists."""
