"""How hard the random tests try. FUZZ_ROUNDS=20 tries twenty times as many cases."""

import os

ROUNDS = int(os.environ.get("FUZZ_ROUNDS", "1"))
