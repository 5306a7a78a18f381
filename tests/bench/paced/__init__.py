"""A slow web of real manuals and a proxy that gives a stand-in model the pace of a hosted one."""
