"""The kinds of step in a ladder, as the kernel reads them."""

SERIES, SHUNT = 0, 1
SECOND = 2  # added for the second part of a resonator, or the second value of a matrix
FIXED = 4  # an ABCD matrix
END = 8  # padding
TUNED = 16  # an ABCD matrix that depends on one or two values
