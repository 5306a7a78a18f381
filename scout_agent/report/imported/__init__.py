"""Anyone's report, read as statements with the addresses that they cite."""
