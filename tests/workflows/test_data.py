import numpy as np
import pytest

from sklearn_bearing.workflows import evaluate_recipes, load_data


@pytest.fixture
def manifest(tmp_path):
    def write(header, *rows):
        lines = [f"file,{header}"]
        for number, (n_times, row) in enumerate(rows):
            np.save(tmp_path / f"{number}.npy", np.random.default_rng(number).normal(size=n_times))
            lines.append(f"{number}.npy,{row}")
        (tmp_path / "manifest.csv").write_text("\n".join(lines))
        return tmp_path / "manifest.csv"

    return write


def test_long_recordings_are_covered_whole_and_short_ones_not_repeated(manifest):
    path = manifest("label,fs", (1_000_000, "a,12000"), (2560, "b,12000"), (2048, "c,12000"))
    meta = load_data(path).windows.meta
    assert meta.groupby("label").size().tolist() == [300, 3, 1]
    assert meta["stop"].max() == 1_000_000


def test_the_length_holds_a_turn_or_a_note_says_why_not(manifest):
    path = manifest("label,fs,rpm", (9000, "a,51200,600"), (9000, "b,51200,1200"))
    assert (load_data(path).windows.X.shape[1], load_data(path).notes) == (8192, [])
    assert "less than one turn" in load_data(path, length=2048).notes[0]
    assert "No rpm" in load_data(manifest("label,fs", (9000, "a,51200"))).notes[0]


def test_mixed_rates_meet_at_the_lowest(manifest):
    data = load_data(manifest("label,fs", (16_384, "a,48000"), (4096, "b,12000")))
    assert (data.windows.fs, len(data.windows)) == (12_000, 18)
    assert "resampled" in data.notes[-1]


def test_a_copied_file_is_pointed_out(manifest, tmp_path):
    path = manifest("label,fs", (4096, "a,12000"), (4096, "a,12000"), (4096, "b,12000"))
    (tmp_path / "1.npy").write_bytes((tmp_path / "0.npy").read_bytes())
    assert load_data(path).notes[-1].startswith("0.npy and 1.npy hold the same samples")


def test_fault_sizes_can_be_labels(manifest):
    path = manifest("label,fs,size", (4096, "a,12000,0.007"), (4096, "a,12000,0.014"))
    assert set(load_data(path, label="Size").windows.y) == {"0.007", "0.014"}


def test_a_recording_shorter_than_a_window_is_named(manifest):
    with pytest.raises(ValueError, match=r"1\.npy"):
        load_data(manifest("label,fs", (4096, "a,12000"), (100, "b,12000")))


def test_a_folder_without_a_table_says_what_is_needed(tmp_path):
    with pytest.raises(ValueError, match="columns file and label"):
        load_data(tmp_path)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("[1]", "must hold"),
        ('{"model": "svm", "params": {}}', "for svm, not for spectrum-lda"),
        ('{"model": "spectrum-lda", "params": {"lr": 1}}', "sets 'lr'"),
    ],
)
def test_unfit_parameter_files_are_refused(content, message, tmp_path):
    (tmp_path / "best.json").write_text(content)
    with pytest.raises(ValueError, match=message):
        evaluate_recipes(
            load_data(n_per_recording=1), ["spectrum-lda"], params=tmp_path / "best.json"
        )


def test_cwru_needs_fault_types_to_hold_out_a_bearing(data_folder):
    options = {"dataset": "cwru", "n_per_recording": 3}
    by_size = load_data(data_folder / "cwru", **options)
    with pytest.raises(ValueError, match="Label by fault type"):
        evaluate_recipes(by_size, ["spectrum-lda"], hold_out="bearing_id")
    data = load_data(data_folder / "cwru", label="fault", **options)
    result = evaluate_recipes(data, ["spectrum-lda"], hold_out="bearing_id")
    assert result.leakage == "none"
    assert any("no training windows of normal" in note for note in result.notes)
