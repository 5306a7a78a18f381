"""The full-screen app, driven by key presses."""
