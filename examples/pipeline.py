"""Compose noise, a decomposition and a network in a stock Pipeline, on simulated data."""

from sklearn.pipeline import make_pipeline

from sklearn_bearing.augmentation import WhiteNoiseAugmenter
from sklearn_bearing.classifiers import FPWMClassifier
from sklearn_bearing.datasets import cut_windows, make_recordings
from sklearn_bearing.decomposition import ChannelUnion, EMDTransformer, VMDTransformer
from sklearn_bearing.model_selection import make_noise_scorer

recordings = make_recordings(faults=["normal", "outer"], severities=[3], random_state=0)
windows = cut_windows(recordings, n_per_recording=30)
train, test = windows[windows.meta["load"] < 3], windows[windows.meta["load"] == 3]

model = make_pipeline(
    WhiteNoiseAugmenter(random_state=0),  # acts in fit only
    ChannelUnion([("vmd", VMDTransformer(4)), ("emd", EMDTransformer(4))]),
    FPWMClassifier(max_epochs=10, random_state=0),
).fit(train.X, train.y)

print(f"Accuracy at a new load: {model.score(test.X, test.y):.0%}")
print(f"The same at 0 dB: {make_noise_scorer(0, random_state=0)(model, test.X, test.y):.0%}")
