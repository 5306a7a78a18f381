"""The parts that the model plays, each with its prompt and its fallback."""
