"""The protobuf messages of MindIR, with the fields that mindcc reads.

Text is declared as bytes and enumerations as integers, so that odd content reaches our own checks.
"""

from enum import IntEnum
from typing import Any

from google.protobuf import descriptor_pb2, descriptor_pool, message_factory

_MESSAGES = {
    "Model": """1 ir_version bytes; 2 producer_name bytes; 5 model_version bytes; 7 graph Graph; 8 functions Graph[];
        10 little_endian bool; 12 primitives Primitive[]; 13 mind_ir_version int64""",
    "Graph": """1 node Node[]; 2 name bytes; 3 parameter Tensor[]; 5 input ValueInfo[]; 6 output ValueInfo[];
        10 map_parameter bytes[]""",
    "Node": "1 input bytes[]; 2 output bytes[]; 3 name bytes; 4 op_type bytes; 5 attribute Attribute[]; 7 domain bytes",
    "Primitive": "1 name bytes; 2 op_type bytes; 3 attribute Attribute[]; 5 prim_type int32",
    "ValueInfo": "1 name bytes; 2 tensor Tensor[]; 4 denotation bytes; 5 attr_info Attribute",
    "Tensor": """1 dims int64[]; 2 data_type int32; 7 name bytes; 9 raw_data bytes; 12 external_data ExternalData;
        13 ref_key bytes; 16 compression_type int32; 17 quant_params bytes[]""",
    "ExternalData": "1 location bytes; 2 offset int64; 3 length int64",
    "Attribute": """1 name bytes; 2 f float; 3 i int64; 4 d double; 5 s bytes; 8 floats float[]; 9 doubles double[];
        10 ints int64[]; 11 strings bytes[]; 12 tensors Tensor[]; 15 ref_attr_name bytes; 16 type int32;
        17 values Attribute[]""",
}


class Kind(IntEnum):
    """What an attribute holds."""

    FLOAT = 1
    UINT8 = 2
    INT8 = 3
    UINT16 = 4
    INT16 = 5
    INT32 = 6
    INT64 = 7
    STRING = 8
    BOOL = 9
    DOUBLE = 11
    UINT32 = 12
    UINT64 = 13
    TENSOR = 17
    TENSORS = 19
    TUPLE = 20
    LIST = 21
    UMONAD = 23
    IOMONAD = 24
    NONE = 25
    SCALAR = 39


def _build() -> Any:
    Field = descriptor_pb2.FieldDescriptorProto
    file = descriptor_pb2.FileDescriptorProto(name="mindir.proto", package="mindir", syntax="proto2")
    for message_name, fields in _MESSAGES.items():
        message = file.message_type.add(name=message_name)
        for number, name, kind in map(str.split, fields.split(";")):
            label = Field.LABEL_REPEATED if kind.endswith("[]") else Field.LABEL_OPTIONAL
            field = message.field.add(name=name, number=int(number), label=label)
            if (element := kind.removesuffix("[]")) in _MESSAGES:
                field.type, field.type_name = Field.TYPE_MESSAGE, f".mindir.{element}"
            else:
                field.type = Field.Type.Value(f"TYPE_{element.upper()}")
    pool = descriptor_pool.DescriptorPool()  # our own, so that MindSpore can be loaded in the same process
    pool.Add(file)
    return message_factory.GetMessageClass(pool.FindMessageTypeByName("mindir.Model"))


ModelMessage: Any = _build()


def text(raw: bytes) -> str:
    return raw.decode(errors="backslashreplace")
