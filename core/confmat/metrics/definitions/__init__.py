"""Each metric, declared once: its names, its formula, when it is undefined and what it means."""
