"""Pictures, drawn by Matplotlib in one style."""
