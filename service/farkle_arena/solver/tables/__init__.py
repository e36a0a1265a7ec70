"""Tables of win probabilities: their format, how they are solved, and those that ship."""
