"""Results in other programs' formats, and networks in words."""
