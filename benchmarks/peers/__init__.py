"""What an expert would write in rfopt's place. Nothing here imports rfopt."""
