"""The Why view: the conditions under which the errors gather."""
