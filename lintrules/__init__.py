"""honestlint. The command line is the interface; this package exports only its version."""

__version__ = "0.2.0"

__all__ = ["__version__"]
