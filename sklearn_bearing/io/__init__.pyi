from ._matlab import read_matlab_variables as read_matlab_variables
from ._recording import Recording as Recording
