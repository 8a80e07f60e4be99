"""Learning a board from its builds, and choosing the next one."""
