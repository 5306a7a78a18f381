"""Scout's tests; they run offline and need no key."""
