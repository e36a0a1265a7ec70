"""`farkle tournament`."""

SHORT = ("--games", 4, "--seed", "s", "--rules", "greed")
FICKLE = "import random\ndef decide(request):\n    return random.choice(request['legal_actions'][:2])\n"
HOUSE = ("cautious", "bold", "random", "max-score")


def after_practice(slip):
    return f"""import os, time
def decide(request):
    if not request["practice"]: {slip}
    return request["legal_actions"][0]
"""
