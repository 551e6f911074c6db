from ._model_file import ModelFile as ModelFile
from ._model_file import load_model as load_model
from ._model_file import read_model_file as read_model_file
from ._model_file import save_model as save_model
from ._onnx import export_onnx as export_onnx
