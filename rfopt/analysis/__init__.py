"""What can be said of one design or one file: yield, stress, DC, the physical limit."""
