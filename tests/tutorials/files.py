"""Small datasets in the real formats, the same on every machine."""

import tarfile
from io import BytesIO

import numpy as np
from PIL import Image

WORDS = ["good", "great", "fine", "bad", "awful", "dull", "a", "film", "plot", "café"]


def picture(height, width, seed):
    """Smooth, so that decoders and resizers that round differently still agree."""
    y, x = np.mgrid[:height, :width][..., None] / 9
    return np.uint8(127 + 90 * np.sin(y * (1 + seed % 3) + np.arange(3) + seed) * np.cos(x + seed))


def encoded(array, kind):
    Image.fromarray(array).save(buffer := BytesIO(), kind)
    return buffer.getvalue()


def cifar(folder):
    folder.mkdir(exist_ok=True)
    records = [np.append(at % 10, picture(32, 32, at).transpose(2, 0, 1)).astype(np.uint8) for at in range(20)]
    (folder / "data_batch_1.bin").write_bytes(np.tile(records, (500, 1)).tobytes())
    return str(folder)


def image_folder(folder):
    for at in range(12):
        (path := folder / ("dogs", "wolves")[at % 2] / f"{at:02}.jpg").parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(encoded(picture(40 + at, 56 - at, at), "JPEG"))
    return str(folder)


def mnist(folder):
    folder.mkdir(exist_ok=True)
    images = np.stack([picture(28, 28, at)[..., 0] for at in range(16)])
    (folder / "train-images-idx3-ubyte").write_bytes(np.array([2051, 16, 28, 28], ">i4").tobytes() + images.tobytes())
    (folder / "train-labels-idx1-ubyte").write_bytes(np.array([2049, 16], ">i4").tobytes() + bytes(range(8)) * 2)
    return str(folder)


def reviews(path):
    with tarfile.open(path, "w:gz") as archive:
        for at in range(12):
            text = " ".join(WORDS[(at * at + 3 * n) % 10] + "x" * (n == 4) for n in range(3 + at % 7)).encode()
            entry = tarfile.TarInfo(f"reviews/train/{('pos', 'neg')[at % 2]}/{at}.txt")
            entry.size = len(text)
            archive.addfile(entry, BytesIO(text))
    return path


def records():
    """A schema with every kind of field, and rows for several pages of 32 KiB."""
    schema = {
        name: {"type": name[2:]} for name in ("a_int32", "b_int64", "c_float32", "d_float64", "e_string", "f_bytes")
    }
    schema |= {"g": {"type": "int32", "shape": [-1]}, "h": {"type": "int64", "shape": [2, -1]}}
    schema |= {"i": {"type": "float32", "shape": [2, 1]}, "j": {"type": "float64", "shape": [-1]}}
    rows = []
    for at in range(9):
        values = -(7**at), (-90) ** at, at / 4, at / 3, "é" * 20 * at, bytes([at, 0]) * 4000
        arrays = np.int32([127, -128, 128, -32769, 2**31 - 1][: 1 + at]), (-200) ** np.arange(8).reshape(2, 4) + at
        rows.append(dict(zip(schema, [*values, *arrays, np.float32([[at], [0.5]]), np.arange(at + 1.0)], strict=True)))
    return schema, rows


def write_records(writer, schema, rows):
    writer.set_header_size(1 << 14)
    writer.set_page_size(1 << 15)
    writer.add_schema(schema, "test")
    writer.write_raw_data(rows[:4])
    writer.write_raw_data(rows[4:])
    writer.commit()
