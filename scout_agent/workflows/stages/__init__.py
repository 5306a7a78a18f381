"""The stages that workflows share. Each does only what the journal still lacks."""
