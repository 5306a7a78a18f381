"""The parts that screens are built from. They draw what they are handed and fetch nothing."""
