from onnx import defs

from mindcc.frontend.onnx import standard
from mindcc.frontend.onnx.operators import TABLE


def test_entries_know_every_attribute_of_the_standard():
    unknown = set()
    for name, opset in ((name, opset) for name in TABLE for opset in range(11, standard.NEWEST_OPSET + 1)):
        if defs.has(name, opset):
            unknown |= {
                f"{name}.{x}" for x in defs.get_schema(name, opset).attributes if x not in TABLE[name].parameters
            }
    assert unknown == {"Constant.sparse_value", "Constant.value_string", "Constant.value_strings"}
