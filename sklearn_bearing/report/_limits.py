"""How much a page draws. Light enough for the commands to import."""

# Only the worst few points or files get pictures, so only their samples need be kept.
N_DETAILS = 6
