"""The protobuf messages of MindIR, with the fields that mindcc reads.

We take text as bytes and enumerations as integers, so that odd content reaches our own checks.
"""

from collections.abc import Mapping
from enum import IntEnum
from typing import Any, Literal

from google.protobuf import descriptor_pb2, descriptor_pool, message_factory

_MESSAGES = {
    "Model": """1 ir_version text; 2 producer_name text; 3 producer_version text; 4 domain text; 5 model_version text;
        6 doc_string text; 7 graph Graph; 8 functions Graph[]; 10 little_endian bool; 12 primitives Primitive[];
        13 mind_ir_version int64; 14 user_info UserInfoEntry[]""",
    "UserInfoEntry": "1 key text; 2 value text",
    "Graph": """1 node Node[]; 2 name text; 3 parameter Tensor[]; 5 input ValueInfo[]; 6 output ValueInfo[];
        10 map_parameter bytes[]""",
    "Node": "1 input text[]; 2 output text[]; 3 name text; 4 op_type text; 5 attribute Attribute[]; 7 domain text",
    "Primitive": "1 name text; 2 op_type text; 3 attribute Attribute[]; 5 prim_type int32",
    "ValueInfo": "1 name text; 2 tensor Tensor[]; 3 doc_string text; 4 denotation text; 5 attr_info Attribute",
    "Tensor": """1 dims int64[]; 2 data_type int32; 7 name text; 8 doc_string text; 9 raw_data bytes;
        12 external_data ExternalData; 13 ref_key text; 16 compression_type int32; 17 quant_params bytes[]""",
    "ExternalData": "1 location text; 2 offset int64; 3 length int64",
    "Attribute": """1 name text; 2 f float; 3 i int64; 4 d double; 5 s bytes; 8 floats float[]; 9 doubles double[];
        10 ints int64[]; 11 strings bytes[]; 12 tensors Tensor[]; 15 ref_attr_name text; 16 type int32;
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


def message_class(text_type: Literal["bytes", "string"]) -> Any:
    """A class for whole files. Its `user_info` is a dict if texts are strings, and else a list of entries."""
    return declare(_MESSAGES, "Model", text_type)


def declare(messages: Mapping[str, str], root: str, text_type: Literal["bytes", "string"]) -> Any:
    """The class of the message `root`, from a table like `_MESSAGES`."""
    Field = descriptor_pb2.FieldDescriptorProto
    file = descriptor_pb2.FileDescriptorProto(name="mindir.proto", package="mindir", syntax="proto2")
    for message_name, fields in messages.items():
        is_entry = message_name.endswith("Entry")  # which protobuf wants inside the message of its dict
        message = (file.message_type[-1].nested_type if is_entry else file.message_type).add(name=message_name)
        message.options.map_entry = is_entry and text_type == "string"
        for number, name, kind in map(str.split, fields.split(";")):
            label = Field.LABEL_REPEATED if kind.endswith("[]") else Field.LABEL_OPTIONAL
            field = message.field.add(name=name, number=int(number), label=label)
            if (element := kind.removesuffix("[]")) in messages:
                field.type, field.type_name = Field.TYPE_MESSAGE, element
            else:
                field.type = Field.Type.Value(f"TYPE_{(text_type if element == 'text' else element).upper()}")
    pool = descriptor_pool.DescriptorPool()  # our own, so that MindSpore can be loaded in the same process
    pool.Add(file)
    return message_factory.GetMessageClass(pool.FindMessageTypeByName(f"mindir.{root}"))


ModelMessage: Any = message_class(text_type="bytes")


def text(raw: bytes) -> str:
    return raw.decode(errors="backslashreplace")
