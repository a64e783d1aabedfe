"""Asks a real client, offline, what it loads in a workspace. See __main__.py."""
