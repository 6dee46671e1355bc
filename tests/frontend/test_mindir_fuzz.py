"""Whatever is done to a file, it gives a well-formed graph or one of mindcc's own errors."""

import random

import pytest
from support.cases import cases
from support.verifier import verify

from mindcc.frontend import mindir
from mindcc.frontend.mindir.schema import ModelMessage
from mindcc.ir.errors import Error

NUMBERS = [0, 1, 2, 3, 5, 7, 9, 19, 20, 23, 25, 39, 43, -1, -2, 1000, 2**31 - 1, -(2**31)]
WIDE_NUMBERS = [*NUMBERS, 2**40, 2**63 - 1, -(2**63)]
CASES = [case for case in cases() if "external" not in case.tags]


def change_bytes(content, draw):
    changed = bytearray(content)
    for _ in range(draw.randint(1, 3)):
        changed[draw.randrange(len(changed))] = draw.randrange(256)
    return bytes(changed)


def fields_of(message):
    for field, value in message.ListFields():
        yield message, field
        if field.message_type:
            for part in value if field.is_repeated else [value]:
                yield from fields_of(part)


def change_fields(content, draw):
    message = ModelMessage.FromString(content)
    message.DiscardUnknownFields()
    by_field = {}
    for owner, field in fields_of(message):
        by_field.setdefault(field, []).append(owner)
    for _ in range(draw.randint(1, 2)):
        owner, field = draw.choice([(owner, field) for field, owners in by_field.items() for owner in owners[:40]])
        owner, donor = draw.choice(by_field[field]), getattr(owner, field.name)
        if field.is_repeated:
            change_list(getattr(owner, field.name), field, donor, draw)
        elif field.message_type or draw.random() < 0.1:
            owner.ClearField(field.name)
        else:
            setattr(owner, field.name, replacement(field, donor, draw))
    return message.SerializeToString()


def change_list(elements, field, donors, draw):
    if not elements or not donors:
        return
    at, action = draw.randrange(len(elements)), draw.random()
    if action < 0.2:
        del elements[at]
    elif action < 0.4 or field.message_type:
        elements.append(draw.choice(donors))
    else:
        elements[at] = replacement(field, draw.choice(donors), draw)


def replacement(field, donor, draw):
    if isinstance(donor, bool):
        return not donor
    if isinstance(donor, float):
        return draw.choice([0.0, -1.0, 1e38, float("nan"), float("inf")])
    if isinstance(donor, int):
        return draw.choice(WIDE_NUMBERS if field.type == field.TYPE_INT64 else NUMBERS)
    return donor


@pytest.mark.parametrize("change", [change_bytes, change_fields])
@pytest.mark.parametrize("seeds", [range(300), pytest.param(range(300, 6000), marks=pytest.mark.full)], ids=len)
def test_changed_files_translate_or_are_refused(tmp_path, change, seeds):
    path, accepted = tmp_path / "changed.mindir", 0
    for seed in seeds:
        case = CASES[seed % len(CASES)]
        path.write_bytes(change(case.path.read_bytes(), random.Random(seed)))
        try:
            verify(mindir.read(path).graph([x.shape for x in case.inputs] if "dynamic" in case.tags else None))
            accepted += 1
        except Error:
            pass
        except Exception as error:
            error.add_note(f"seed {seed}, on {case}")
            raise
    assert 0 < accepted < len(seeds)
