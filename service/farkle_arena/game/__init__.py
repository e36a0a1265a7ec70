"""One refereed game: its dice, its seats, its faults and its replay."""
