from ._wgwoa import wgwoa as wgwoa
