"""One streaming model client; what differs between providers is data."""
