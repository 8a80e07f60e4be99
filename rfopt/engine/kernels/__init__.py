"""The only compiled code. It takes tables made by `circuit/`, and holds no model of a part and no solver."""
