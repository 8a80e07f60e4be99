"""The page of `rfopt tune`. Every number on it comes from the engine; the browser only draws."""
