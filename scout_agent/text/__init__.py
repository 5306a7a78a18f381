"""Terms, sentences, passages and figures in any script: pure functions."""
