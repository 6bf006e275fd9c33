"""Proof tables, read and judged against the allowlist. The rule and `verify` share this, and it runs nothing."""
