"""`scout table`: one researched row for each thing."""
