"""Components, packages and the board."""
