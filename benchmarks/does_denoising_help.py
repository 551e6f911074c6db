"""Each classifier with and without ADDenoiser ahead of it, on CWRU's T1 to T3 in noise."""

from _runs import command_line, cut, hold_out, mean_and_spread, noise_label, run
from _tables import write_table
from sklearn.pipeline import Pipeline, make_pipeline

from sklearn_bearing import ADDenoiser, BandNetClassifier, DWMFCNNClassifier
from sklearn_bearing.augmentation import RandomApply, SpeedAugmenter, WhiteNoiseAugmenter
from sklearn_bearing.datasets import load_cwru
from sklearn_bearing.recipes import make_recipe

arguments = command_line(__doc__).parse_args()

# White noise only, since that is the kind that the denoiser removes.
changes = make_pipeline(
    SpeedAugmenter(probability=0.7), WhiteNoiseAugmenter((-14, 4), probability=1)
)
augmenter = RandomApply(changes, probability=0.8)

# One draw of noise ahead of the denoiser and none after it, so that only the denoiser differs.
classifiers = {
    "dwmfcnn": DWMFCNNClassifier(augment=None, max_epochs=10),
    "wdcnn": make_recipe("wdcnn").set_params(classifier__max_epochs=10),
    "bandnet": BandNetClassifier(augment=None, max_epochs=10),
    **{name: make_recipe(name) for name in ["spectrum-lda", "vmd-svm", "svm"]},
}
models = {
    f"{name}{suffix}": Pipeline([("augment", augmenter), ("denoiser", denoiser), ("model", model)])
    for name, model in classifiers.items()
    for suffix, denoiser in [("", "passthrough"), (", denoised", ADDenoiser())]
}
windows = cut(load_cwru(arguments.data / "cwru"), n_per_recording=60)
scores = run(models, windows, hold_out(windows, "load", [1, 2, 3]), arguments, [0, -6])
scores["noise"] = scores["snr_db"].map(noise_label)
write_table("does-denoising-help", mean_and_spread(scores, ["model"], "noise"))
