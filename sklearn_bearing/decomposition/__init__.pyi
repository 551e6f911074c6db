from ._emd import EMDTransformer as EMDTransformer
from ._emd import emd as emd
from ._union import ChannelUnion as ChannelUnion
from ._vmd import VMDTransformer as VMDTransformer
from ._vmd import vmd as vmd
