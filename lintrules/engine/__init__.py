"""From paths to a report: discovery, configuration, workers, the cache, suppressions, baselines and fixes.

The fronts enter by `run.run` (files and folders), `command.lint_command` and `buffers.BufferLinter`.
"""
