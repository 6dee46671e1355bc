import runpy

import numpy as np
from support.cases import ROOT
from support.programs import call, mindcc_command


def test_one_program_goes_from_a_waveform_to_its_kind(tmp_path):
    example = runpy.run_path(ROOT / "examples/spectrogram.py")
    example["main"](tmp_path)
    mindcc_command("build", tmp_path / "sounds.mindir", "-o", tmp_path / "sounds")
    for label, kind in enumerate(example["KINDS"]):
        call(tmp_path / "sounds", tmp_path / f"{kind}.npy", "-o", tmp_path / kind)
        assert np.load(tmp_path / kind / "out0.npy")[0, label] > 0.8
