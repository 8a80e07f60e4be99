"""Pictures, through Matplotlib."""
