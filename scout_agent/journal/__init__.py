"""What happened in a mission: typed events, their fold into a state, and their files."""
