from ._matlab import read_matlab_variables as read_matlab_variables
from ._read import read_recording as read_recording
from ._recording import Recording as Recording
