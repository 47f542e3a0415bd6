"""From a table with roles to counts."""
