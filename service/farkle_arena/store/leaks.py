from .mistakes import Mistakes

StoredLeaks = Mistakes  # TRANSITION
