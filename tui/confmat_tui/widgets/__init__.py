"""The parts that several screens draw: a matrix's cells, notes, metric values and the header."""
