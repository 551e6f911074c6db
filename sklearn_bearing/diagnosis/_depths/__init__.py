"""How deeply one window pulses at each fault's own rate: what `EnvelopeFeatures` measures.

A learner needs a number at every fault's rate, even where a short window shows no family of
lines, so this looks only where each fault should be. Saved models rest on these numbers: a change
to any of them changes those models' answers.
"""
