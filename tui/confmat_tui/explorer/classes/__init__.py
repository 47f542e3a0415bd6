"""The Classes view: a line for each class, and the worst confusions."""
