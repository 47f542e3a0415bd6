"""What the keys do to a session, grouped by purpose."""
