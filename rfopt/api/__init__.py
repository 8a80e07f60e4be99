"""The functions that users call, and results that add printing, plots and saving to the plain ones."""
