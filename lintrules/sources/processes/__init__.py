"""Tests of whether a process is there, and what they clear the way for."""
