import pickle
import subprocess
import sys
from functools import partial

import numpy as np
import pandas as pd
import pytest
import soundfile
from numpy.testing import assert_allclose, assert_array_equal
from scipy.io import savemat, wavfile

from sklearn_bearing.io import read_recording

FS = 25_600
SIGNAL = np.random.default_rng(0).uniform(-0.9, 0.9, size=(2, 3000))
TIMES = np.arange(3000) / FS


def write_hdf5_matlab(path):
    h5py = pytest.importorskip("h5py")
    pytest.importorskip("matio")
    with h5py.File(path, "w", userblock_size=512) as file:
        run = file.create_group("run")
        run.attrs["MATLAB_class"] = np.bytes_("struct")
        for name, value in {"data": SIGNAL, "Fs": [[float(FS)]]}.items():
            run.create_dataset(name, data=value).attrs["MATLAB_class"] = np.bytes_("double")
    with path.open("r+b") as file:
        file.write(b"MATLAB 7.3 MAT-file".ljust(124) + b"\0\2IM")


def write_tdms(path, **properties):
    nptdms = pytest.importorskip("nptdms")
    properties = {"wf_increment": 1 / FS} | properties
    with nptdms.TdmsWriter(path) as writer:
        writer.write_segment(
            [nptdms.ChannelObject("g", f"a{i}", row, properties) for i, row in enumerate(SIGNAL)]
        )


def write_uff(path):
    header = "    -1\n    58\n{}\nNONE\nNONE\nNONE\nNONE\n"
    header += f"{1:5}{0:10}{0:5}{0:10} {'NONE':10}{0:10}{0:4} {'NONE':10}{0:10}{0:4}\n"
    header += f"{2:10}{3000:10}{1:10}{0:13.5e}{1 / FS:13.5e}{0:13.5e}\n"
    header += "".join(
        f"{kind:10}{0:5}{0:5}{0:5} {'NONE':20} {'NONE':20}\n" for kind in (17, 12, 0, 0)
    )
    pytest.importorskip("pyuff")
    with path.open("w") as file:
        for name, row in zip("xy", SIGNAL, strict=True):
            file.write(header.format(name))
            np.savetxt(file, row.reshape(-1, 6), "%13.5e", delimiter="")
            file.write("    -1\n")


def write_parquet(path, index=None, **attrs):
    pytest.importorskip("pyarrow")
    frame = pd.DataFrame({"x": SIGNAL[0], "y": SIGNAL[1], "site": "north"}, index=index)
    frame.attrs = attrs
    frame.to_parquet(path)


WRITERS = {
    "vectors.mat": lambda path: savemat(
        path, {"x": SIGNAL[0], "y": SIGNAL[1], "Fs": FS, "cal": [1, 2]}
    ),
    "rows.mat": lambda path: savemat(path, {"data": SIGNAL, "dt": 1 / FS}, do_compression=True),
    "timed.mat": lambda path: savemat(path, {"data": SIGNAL.T, "t": TIMES.astype("f4")}),
    "struct.MAT": lambda path: savemat(
        path, {"a": {"v": SIGNAL.T}, "info": {"sample_rate": FS}}, appendmat=False
    ),
    "version4.mat": lambda path: savemat(path, {"data": np.c_[TIMES, SIGNAL.T]}, format="4"),
    "version73.mat": write_hdf5_matlab,
    "timed.npy": lambda path: np.save(path, np.r_[[TIMES], SIGNAL]),
    "named.npz": lambda path: np.savez_compressed(path, signal=SIGNAL, fs=FS),
    "records.npy": lambda path: np.save(
        path, np.rec.fromarrays([TIMES * 1e3, *SIGNAL], names="t_ms,x,y")
    ),
    "pcm16.wav": lambda path: wavfile.write(path, FS, (SIGNAL.T * 2**15).astype("i2")),
    "pcm24.wav": lambda path: soundfile.write(path, SIGNAL.T, FS, "PCM_24"),
    "float.wav": lambda path: wavfile.write(path, FS, SIGNAL.T.astype("f4")),
    "packed.flac": lambda path: soundfile.write(path, SIGNAL.T, FS),
    "attrs.parquet": partial(write_parquet, fs=FS),
    "dates.parquet": partial(write_parquet, index=pd.to_datetime(TIMES * 1e9, utc=True)),
    "seconds.parquet": partial(write_parquet, index=pd.Index(TIMES, name="time")),
    "daq.tdms": write_tdms,
    "test.uff": write_uff,
    "test.ufb": write_uff,
}


@pytest.fixture(params=WRITERS)
def path(request, tmp_path):
    WRITERS[request.param](tmp_path / request.param)
    return tmp_path / request.param


def test_every_format_gives_the_same_recording(path):
    recording = read_recording(path)
    assert (recording.fs, recording.meta) == (FS, {"recording": path.name})
    assert_allclose(recording.signal, SIGNAL, atol=4e-5)
    assert_array_equal(read_recording(path, FS, recording.channels[1]).signal, recording.signal[1:])


def test_a_contradicting_rate_is_refused(path):
    with pytest.raises(ValueError, match=rf"{path.name}: .*25600 Hz .* 12000 Hz"):
        read_recording(path, 12_000)


@pytest.mark.parametrize("share", [0.001, 0.3, 0.9])
def test_a_cut_off_file_is_refused(path, share):
    data = path.read_bytes()
    path.write_bytes(data[: int(len(data) * share)])
    with pytest.raises(ValueError, match=rf"{path.name}: .*cut off"):
        read_recording(path, FS)


def test_float32_stays_and_integers_become_float64(tmp_path):
    for dtype, expected in ("f4", "f4"), (">i2", "f8"):
        np.save(tmp_path / "x.npy", (SIGNAL[0] * 99).astype(dtype))
        assert read_recording(tmp_path / "x.npy", FS).signal.dtype == expected


def test_unsigned_audio_is_centred(tmp_path):
    wavfile.write(tmp_path / "x.wav", FS, np.array([128, 192, 0], "u1"))
    assert read_recording(tmp_path / "x.wav").signal.tolist() == [[0, 0.5, -1]]


def test_a_streamed_wav_of_unstated_size_is_read(tmp_path):
    path = tmp_path / "x.wav"
    WRITERS["pcm16.wav"](path)
    data = path.read_bytes()
    path.write_bytes(data[:4] + b"\xff" * 4 + data[8:40] + b"\xff" * 4 + data[44:])
    assert read_recording(path).signal.shape == SIGNAL.shape


def test_each_struct_has_its_own_rate_and_length(tmp_path):
    path = tmp_path / "two.mat"
    savemat(path, {"a": {"x": SIGNAL[0], "fs": 1000}, "b": {"x": SIGNAL[1, :900], "fs": 300}})
    assert read_recording(path, channel="b.x").fs == 300
    with pytest.raises(ValueError, match=r"differ in length.*Choose"):
        read_recording(path)


def test_spectra_are_refused(tmp_path):
    savemat(tmp_path / "x.mat", {"X": np.fft.rfft(SIGNAL[0])})
    write_tdms(tmp_path / "x.tdms", wf_xunit_string="Hz")
    for name in "x.mat", "x.tdms":
        with pytest.raises(ValueError, match="spectrum"):
            read_recording(tmp_path / name, FS)


def test_pickles_are_not_run(tmp_path):
    (tmp_path / "x.npy").write_bytes(pickle.dumps(SIGNAL))
    np.savez(tmp_path / "x.npz", x=np.array([{}, {}]))
    for name in "x.npy", "x.npz":
        with pytest.raises(ValueError, match="not a plain NumPy"):
            read_recording(tmp_path / name, FS)


def test_size_limits_refuse_before_reading(tmp_path):
    with (tmp_path / "x.npy").open("wb") as file:
        header = {"descr": "<f8", "fortran_order": False, "shape": (10**10,)}
        np.lib.format.write_array_header_1_0(file, header)
    with pytest.raises(ValueError, match="limit is 500,000,000"):
        read_recording(tmp_path / "x.npy", FS)
    np.save(tmp_path / "x.npy", np.ones((300, 400)))
    with pytest.raises(ValueError, match="at most 256 channels"):
        read_recording(tmp_path / "x.npy", FS)


def test_a_missing_extra_names_its_install_command(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "nptdms", None)
    (tmp_path / "x.tdms").write_bytes(b"TDSm")
    with pytest.raises(ImportError, match=r"sklearn-bearing\[formats\]"):
        read_recording(tmp_path / "x.tdms")


def test_reading_imports_nothing_heavy(tmp_path):
    WRITERS["vectors.mat"](tmp_path / "x.mat")
    code = (
        "import sys; from sklearn_bearing.io import read_recording; read_recording(sys.argv[1]);"
        "assert not {'torch', 'matplotlib', 'numba', 'h5py'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code, tmp_path / "x.mat"], check=True)


@pytest.mark.parametrize(
    ("name", "fs", "shape", "first"),
    [
        ("formats/lvm/long_single_header_multi_ch.lvm", 1024, (3, 16_384), 0.05253),
        ("formats/tdms/big_endian.tdms", 1000, (2, 3500), 0),
        ("formats/tdms/raw1.tdms", 50_000, (7, 2000), -0.18402661),
        ("formats/text/femto_comma.csv", 25_600, (2, 2560), 0.552),
        ("formats/text/femto_semicolon.csv", 25_600, (2, 2560), 0.065),
        ("formats/uff/Sample_UFF58b_bin.uff", 65_536, (1, 79_292), -0.01475526),
        ("sq/IF_1/REC3603_ch2.txt", 25_600, (1, 37_888), -2.41609624e-3),
        ("mfpt/baseline_1.mat", 97_656, (1, 585_936), 0.8315881),
        ("uestc/I_800_1.mat", 20_000, (1, 262_144), 0.1056736),
    ],
)
def test_real_files(data_folder, name, fs, shape, first):
    recording = read_recording(data_folder / name)
    assert (recording.fs, recording.signal.shape) == (fs, shape)
    assert recording.signal[0, 0] == pytest.approx(first)


@pytest.mark.parametrize("name", ["non_ascii_header.uff", "sample_dataset58_psd.uff"])
def test_real_spectra(data_folder, name):
    with pytest.raises(ValueError, match="spectrum"):
        read_recording(data_folder / "formats/uff" / name)
