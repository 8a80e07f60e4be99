"""The facts about a result, and their form in a terminal."""
