from ._orders import Rotation as Rotation
from ._orders import resample_to_angle as resample_to_angle
from ._orders import track_shaft as track_shaft
from ._resample import resample as resample
from ._resample import resampled_length as resampled_length
