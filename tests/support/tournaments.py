"""The terms of tournaments that several tests play."""

HOUSE = ["solver", "max-score", "cautious", "bold", "random"]
SHORT = {"rules": "greed", "games_per_match": 2}
