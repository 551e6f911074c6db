"""What a record says of the machine around the bearing."""

import numpy as np

from sklearn_bearing.diagnosis._envelopes import LINE_BINS
from sklearn_bearing.diagnosis._evidence import Evidence
from sklearn_bearing.diagnosis._patterns import SLIP
from sklearn_bearing.diagnosis._sources import Reading
from sklearn_bearing.spectral._velocity import HIGH_HZ, LOW_HZ

CAUSES = {
    "first harmonic dominates": ((1,), "unbalance"),
    "second harmonic dominates": ((2,), "misalignment or a bent shaft"),
    "higher harmonics dominate": (range(3, 11), "looseness"),
}
HUMS = {"mains": "with the mains", "tones": "as steady tones beat, such as a drive's or a gear's"}
DOMINANT_SHARE = 0.5
# The depth from which pulsing in step with the shaft is knocking, and not just its load turning.
KNOCK_DEPTH = 0.35


def describe_hum(reading: Reading, min_depth: float) -> list[str]:
    """Say what else pulses deeply, and was put down to the mains or to steady tones."""
    return [
        f"The vibration also pulses at {finding.family.frequency:.1f} Hz, {HUMS[finding.source]}."
        for finding in reading.deep(min_depth)
        if finding.source in HUMS and not finding.resembles
    ][:1]


def describe_shaft(evidence: Evidence, reading: Reading, is_velocity: bool) -> list[str]:
    """Say where the shaft's harmonics dominate the vibration, and what usually causes that."""
    speed, lines = reading.speed, evidence.direct_lines
    # Acceleration is integrated.
    exponent = 0 if is_velocity else -2.0
    frequencies = np.arange(len(evidence.direct)) * evidence.direct_step
    in_band = (frequencies >= min(LOW_HZ, 0.8 * speed.low)) & (frequencies <= HIGH_HZ)
    total = evidence.direct[in_band] @ frequencies[in_band] ** exponent / LINE_BINS
    powers = lines.sizes**2 * lines.frequencies**exponent

    sentences = []
    for what, (harmonics, cause) in CAUSES.items():
        # Without an exact speed, the higher harmonics' ranges would cover all else.
        told = [n for n in harmonics if n <= 2 or speed.confirmed]
        on_line = [any(speed.allows(hz, n, SLIP / 2) for n in told) for hz in lines.frequencies]
        if np.sum(powers, where=np.array(on_line, dtype=bool)) > DOMINANT_SHARE * total:
            sentences.append(
                f"The shaft's {what} the velocity: if that is high, check for {cause}."
            )
    if any(finding.source == "shaft" for finding in reading.deep(KNOCK_DEPTH)):
        sentences.append("Something knocks in step with the shaft: check for looseness or a rub.")
    return sentences
