from ._matlab import read_matlab_variables as read_matlab_variables
from ._read import read_recording as read_recording
from ._recording import Recording as Recording
from ._sensor import sensor_faults as sensor_faults
from ._times import split_time as split_time
from ._times import time_from_name as time_from_name
from ._units import unit_factor as unit_factor
from ._units import unit_quantity as unit_quantity
