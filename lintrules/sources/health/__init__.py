"""Claims of health, and the tests of presence or age that they rest on."""
