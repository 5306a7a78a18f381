"""Pictures of text. `pictures` sends each to `tesseract` or to a model, through the `cache`."""
