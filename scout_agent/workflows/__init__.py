"""What Scout can be asked to do: one module for each workflow."""
