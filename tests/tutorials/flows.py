"""What MindSpore's application tutorials do, in small. It imports `mindspore`, and runs on that or on its alias.

Usage: python flows.py FOLDER RESULTS.json [NAME ...]
Each flow gives the numbers in which nothing is random, and goes through its random transforms besides.
"""

import io
import json
import sys
import tarfile
import zlib
from pathlib import Path

import files
import mindspore as ms
import mindspore.dataset as ds
import mindspore.dataset.vision as vision
import numpy as np
from mindspore import Tensor, nn, ops, train
from mindspore import dtype as mstype
from mindspore.common.initializer import Normal, initializer
from mindspore.dataset import transforms
from mindspore.mindrecord import FileWriter
from mindspore.nn.loss.loss import LossBase
from PIL import Image

MEAN, STD = [124.0, 116.0, 104.0], [58.0, 57.0, 57.0]


def seeded(net):
    for weight in net.trainable_params():
        noise = np.random.default_rng(zlib.crc32(weight.name.encode())).standard_normal(weight.shape)
        scale = np.prod(weight.shape[1:]) ** -0.5 if weight.ndim > 1 else 0.1
        weight.set_data(Tensor(noise * scale + ("gamma" in weight.name), ms.float32))
    return net


def epoch(net, loss_fn, optimizer, data):
    gradient, losses = ms.value_and_grad(lambda x, y: loss_fn(net(x), y), None, optimizer.parameters), []
    net.set_train()
    for x, y in data.create_tuple_iterator(num_epochs=1):
        loss, grads = gradient(x, y)
        optimizer(grads)
        losses.append(float(loss.asnumpy()))
    return losses


class Losses(train.Callback):
    def __init__(self):
        self.found = []

    def on_train_step_end(self, run_context):
        self.found.append(float(run_context.original_args().net_outputs.asnumpy()))


class Bottleneck(nn.Cell):
    def __init__(self, inputs, width, stride):
        super().__init__()
        layers = []
        for shape in (inputs, width, 1, 1), (width, width, 3, stride), (width, 4 * width, 1, 1):
            layers += [nn.Conv2d(*shape, weight_init=Normal(0.02)), nn.BatchNorm2d(shape[1]), nn.ReLU()]
        self.body = nn.SequentialCell(layers[:-1])
        self.shortcut = nn.SequentialCell([nn.Conv2d(inputs, 4 * width, 1, stride), nn.BatchNorm2d(4 * width)])

    def construct(self, x):
        return ops.relu(self.body(x) + self.shortcut(x))


class ResNet(nn.Cell):
    def __init__(self, classes):
        super().__init__()
        stem = [nn.Conv2d(3, 8, 7, 2), nn.BatchNorm2d(8), nn.ReLU(), nn.MaxPool2d(3, 2, pad_mode="same")]
        self.features = nn.SequentialCell(
            [*stem, Bottleneck(8, 4, 1), Bottleneck(16, 8, 2), nn.AvgPool2d(4), nn.Flatten()]
        )
        self.fc = nn.Dense(32, classes)

    def construct(self, x):
        return self.fc(self.features(x))


def resnet(folder):
    def load(first, shuffle):
        data = ds.Cifar10Dataset(
            files.cifar(folder), usage="train", num_parallel_workers=2, shuffle=shuffle, num_samples=24
        )
        rest = [vision.Resize(32), vision.Rescale(1 / 255, 0), vision.Normalize([0.5] * 3, [0.2] * 3), vision.HWC2CHW()]
        data = data.map(operations=first + rest, input_columns="image", num_parallel_workers=2)
        return data.map(operations=transforms.TypeCast(mstype.int32), input_columns="label").batch(8)

    net, loss_fn = seeded(ResNet(10)), nn.SoftmaxCrossEntropyWithLogits(sparse=True, reduction="mean")
    optimizer = nn.Momentum(net.trainable_params(), nn.cosine_decay_lr(1e-5, 1e-2, 6, 3, 2), 0.9)
    losses = epoch(net, loss_fn, optimizer, load([], False))
    augmented = load([vision.RandomCrop((32, 32), (4, 4, 4, 4)), vision.RandomHorizontalFlip(prob=0.5)], True)
    return losses, np.isfinite(epoch(net, loss_fn, optimizer, augmented)).tolist()


def from_folder(folder, first, shuffle=False):
    data = ds.ImageFolderDataset(files.image_folder(folder), num_parallel_workers=2, shuffle=shuffle)
    steps = [*first, vision.Normalize(mean=MEAN, std=STD), vision.HWC2CHW()]
    return data.map(operations=steps, input_columns="image", num_parallel_workers=2).batch(4)


def transfer(folder):
    ms.save_checkpoint(seeded(ResNet(10)), str(folder / "pretrained.ckpt"))
    ms.load_param_into_net(net := ResNet(10), ms.load_checkpoint(str(folder / "pretrained.ckpt")))
    net.fc = seeded(nn.Dense(net.fc.in_channels, 2))
    for weight in net.get_parameters():
        weight.requires_grad = weight.name in ("fc.weight", "fc.bias")
    loss_fn, optimizer = nn.CrossEntropyLoss(), nn.Momentum(net.trainable_params(), 0.01, 0.5)
    data = from_folder(folder / "images", [vision.Decode(), vision.Resize(36), vision.CenterCrop(32)])
    losses = epoch(net, loss_fn, optimizer, data)
    accuracy = train.Model(net, loss_fn, optimizer, metrics={"Accuracy": train.Accuracy()}).eval(data)["Accuracy"]
    first = [
        vision.RandomCropDecodeResize(32, scale=(0.08, 1.0), ratio=(0.75, 1.333)),
        vision.RandomHorizontalFlip(0.5),
    ]
    return losses, accuracy, len(epoch(net, loss_fn, optimizer, from_folder(folder / "images", first, True)))


class ViT(nn.Cell):
    def __init__(self):
        super().__init__()
        self.patches = nn.Conv2d(3, 16, 8, stride=8, has_bias=True)
        self.token = ms.Parameter(initializer(Normal(sigma=1.0), (1, 1, 16), ms.float32).init_data(), name="token")
        self.norm, self.qkv, self.head = nn.LayerNorm((16,)), nn.Dense(16, 48), nn.Dense(16, 2)
        self.scores, self.mix = ops.BatchMatMul(transpose_b=True), ops.BatchMatMul()
        self.feed = nn.SequentialCell([nn.Dense(16, 32), nn.GELU(), nn.Dropout(p=0.0), nn.Dense(32, 16)])

    def construct(self, x):
        x = ops.transpose(ops.reshape(self.patches(x), (x.shape[0], 16, -1)), (0, 2, 1))
        x = ops.concat((ops.tile(self.token.astype(x.dtype), (x.shape[0], 1, 1)), x), axis=1)
        q, k, v = ops.unstack(self.qkv(self.norm(x)).reshape(x.shape[0], 17, 3, 2, 8).transpose(2, 0, 3, 1, 4), axis=0)
        x = x + self.mix(ops.softmax(self.scores(q, k) * 8**-0.5), v).transpose(0, 2, 1, 3).reshape(x.shape)
        return self.head((x + self.feed(x))[:, 0])


class Smoothed(LossBase):
    def __init__(self):
        super().__init__()
        self.onehot, self.entropy = ops.OneHot(), nn.SoftmaxCrossEntropyWithLogits(reduction="mean")

    def construct(self, logits, labels):
        return self.entropy(logits, self.onehot(labels, 2, Tensor(0.9, ms.float32), Tensor(0.1, ms.float32)))


def vit(folder):
    data, net, losses = from_folder(folder, [vision.Decode(), vision.Resize((32, 32))]), seeded(ViT()), Losses()
    optimizer = nn.Adam(net.trainable_params(), nn.cosine_decay_lr(0.0, 1e-3, 3, 3, 1), 0.9)
    model = train.Model(net, Smoothed(), optimizer, metrics={"top": train.Top1CategoricalAccuracy()}, amp_level="O0")
    saving = train.ModelCheckpoint(
        "vit", str(folder.with_name("vit_saved")), train.CheckpointConfig(data.get_dataset_size())
    )
    model.train(1, data, callbacks=[saving, losses], dataset_sink_mode=False)
    return losses.found, model.eval(data)["top"]


def adversaries(generator, critic, data):
    loss_fn, found = nn.BCELoss(reduction="mean"), []
    optimizers = [nn.Adam(seeded(net).trainable_params(), 2e-4, beta1=0.5) for net in (generator, critic)]
    for optimizer, prefix in zip(optimizers, ("optim_g.", "optim_d."), strict=True):
        optimizer.update_parameters_name(prefix)

    def fooling(code):
        verdict = critic(fake := generator(code))
        return loss_fn(verdict, ops.ones_like(verdict)), fake

    def telling(real, fake):
        first, second = critic(real), critic(fake)
        return (loss_fn(first, ops.ones_like(first)) + loss_fn(second, ops.zeros_like(second))) / 2

    generator.set_train()
    critic.set_train()
    for images, code in data.create_tuple_iterator(num_epochs=1):
        (loss, fake), grads = ms.value_and_grad(fooling, None, optimizers[0].parameters, has_aux=True)(code)
        optimizers[0](grads)
        other, grads = ms.value_and_grad(telling, None, optimizers[1].parameters)(images, fake)
        optimizers[1](grads)
        found += [float(loss.asnumpy()), float(other.asnumpy())]
    return found


def dcgan(folder):
    data = ds.ImageFolderDataset(files.image_folder(folder), num_parallel_workers=2, shuffle=False, decode=True)
    steps = [vision.Resize(8), vision.CenterCrop(8), vision.HWC2CHW(), lambda x: (x / 255).astype("float32")]
    data = data.project("image").map(steps, "image")
    data = data.map(
        lambda x: (x, np.float32(np.cos(np.arange(5) + round(x.mean(), 1))).reshape(5, 1, 1)),
        "image",
        ["image", "code"],
    )
    up = [
        nn.Conv2dTranspose(5, 8, 4, 1, "valid"),
        nn.BatchNorm2d(8),
        nn.ReLU(),
        nn.Conv2dTranspose(8, 3, 4, 2, "pad", 1),
    ]
    down = [
        nn.Conv2d(3, 8, 4, 2, "pad", 1),
        nn.LeakyReLU(0.2),
        nn.Conv2d(8, 1, 4, 1, "valid"),
        nn.Flatten(),
        nn.Sigmoid(),
    ]
    return adversaries(nn.SequentialCell([*up, nn.Tanh()]), nn.SequentialCell(down), data.batch(6))


def gan(folder):
    def load(shuffle):
        source = ds.MnistDataset(files.mnist(folder), shuffle=False)
        data = ds.GeneratorDataset(
            source, ["image", "label"], shuffle=shuffle, python_multiprocessing=False, num_samples=12
        )
        paired = lambda x: (x.astype("float32").ravel() / 255, np.float32(x[0, :6, 0] / 99))  # noqa: E731
        return data.map(operations=paired, output_columns=["image", "code"]).project(["image", "code"]).batch(6, True)

    generator = nn.SequentialCell([nn.Dense(6, 16), nn.BatchNorm1d(16), nn.ReLU(), nn.Dense(16, 784), nn.Tanh()])
    critic = nn.SequentialCell([nn.Dense(784, 16), nn.LeakyReLU(), nn.Dense(16, 1), nn.Sigmoid()])
    return adversaries(generator, critic, load(False)), [x.shape for x, _ in load(True)]


def fcn(folder):
    pairs = ((files.picture(16, 16, at), files.picture(16, 16, at)[..., 0] // 86) for at in range(8))
    rows = [{"data": files.encoded(image, "PNG"), "label": files.encoded(mask, "PNG")} for image, mask in pairs]
    files.write_records(
        FileWriter(path := str(folder / "masks"), 2), {name: {"type": "bytes"} for name in rows[0]}, rows
    )

    def prepare(*data):
        image, mask = (np.array(Image.open(io.BytesIO(np.frombuffer(x, np.uint8).tobytes()))) for x in data)
        return np.float32((image - MEAN) / STD).transpose(2, 0, 1).copy(), mask.astype("int32")

    data = ds.MindDataset(f"{path}0", columns_list=["data", "label"], shuffle=False, num_parallel_workers=2)
    data = data.map(prepare, ["data", "label"], ["data", "label"], num_parallel_workers=2).batch(4, drop_remainder=True)
    down = [nn.Conv2d(3, 8, 3, weight_init="xavier_uniform"), nn.BatchNorm2d(8), nn.ReLU(), nn.MaxPool2d(2, 2)]
    net, losses = seeded(nn.SequentialCell([*down, nn.Conv2d(8, 3, 1), nn.Conv2dTranspose(3, 3, 4, 2)])), Losses()
    optimizer = nn.Momentum(net.trainable_params(), 0.05, 0.9, weight_decay=1e-4, loss_scale=8)
    manager = ms.amp.FixedLossScaleManager(8, drop_overflow_update=False)
    train.Model(net, nn.CrossEntropyLoss(ignore_index=255), optimizer, loss_scale_manager=manager).train(
        2, data, [losses]
    )
    return losses.found


class Reviews:
    def __init__(self, path):
        with tarfile.open(path) as archive:
            self.rows = [(archive.extractfile(x).read().decode().split(), ["pos" in x.name]) for x in archive]

    def __getitem__(self, at):
        return self.rows[at]

    def __len__(self):
        return len(self.rows)


class Sentiment(nn.Cell):
    def __init__(self, table, pad):
        super().__init__()
        self.embedding = nn.Embedding(*table.shape, embedding_table=Tensor(table), padding_idx=pad)
        self.rnn, self.fc = nn.LSTM(6, 5, num_layers=2, bidirectional=True, batch_first=True), nn.Dense(10, 1)

    def construct(self, ids):
        _, (hidden, _) = self.rnn(self.embedding(ids))
        return self.fc(ops.concat((hidden[-2, :, :], hidden[-1, :, :]), axis=1))


def sentiment(folder):
    (folder / "words.txt").write_text("\n".join(files.WORDS), encoding="utf-8")
    vocab = ds.text.Vocab.from_file(str(folder / "words.txt"), special_tokens=["<unk>", "<pad>"], special_first=False)
    pad, data = (
        vocab.tokens_to_ids("<pad>"),
        ds.GeneratorDataset(Reviews(files.reviews(folder / "all.tgz")), ["text", "label"], shuffle=False),
    )
    data = data.map([ds.text.Lookup(vocab, unknown_token="<unk>"), transforms.PadEnd([7], pad_value=pad)], ["text"])
    data, rest = data.map([transforms.TypeCast(ms.float32)], ["label"]).split([0.7, 0.3], randomize=False)
    net = seeded(Sentiment(np.zeros((12, 6), np.float32), pad))
    losses = epoch(
        net, nn.BCEWithLogitsLoss(reduction="mean"), nn.Adam(net.trainable_params(), 0.01), data.batch(4, True)
    )
    return losses, [ids.asnumpy().tolist() for ids, _ in rest]


class Tagger(nn.Cell):
    def __init__(self):
        super().__init__()
        self.embedding, self.rnn = nn.Embedding(10, 6), nn.LSTM(6, 4, bidirectional=True, batch_first=True)
        self.emit, self.moves = nn.Dense(8, 3), ms.Parameter(initializer("uniform", (3, 3)), name="moves")

    def construct(self, ids, lengths, tags):
        scores = self.emit(self.rnn(self.embedding(ids), seq_length=lengths)[0]).swapaxes(0, 1)
        tags, rows, mask = tags.swapaxes(0, 1), ms.numpy.arange(2), ms.numpy.arange(5).reshape(5, 1) < lengths
        own, paths = scores[0, rows, tags[0]], scores[0]
        for at in range(1, 5):
            own += (self.moves[tags[at - 1], tags[at]] + scores[at, rows, tags[at]]) * mask[at].astype(scores.dtype)
            further = ops.logsumexp(paths.expand_dims(2) + self.moves + scores[at].expand_dims(1), 1)
            paths = ms.numpy.where(mask[at].expand_dims(1), further, paths)
        return (ops.logsumexp(paths, 1) - own).sum()


def crf(folder):
    net, losses = seeded(Tagger()), []
    batch = [
        Tensor(x, ms.int64) for x in ([[1, 2, 3, 4, 5], [6, 7, 8, 0, 0]], [5, 3], [[0, 1, 2, 0, 1], [0, 1, 1, 2, 2]])
    ]
    optimizer = nn.SGD(net.trainable_params(), learning_rate=0.05, weight_decay=1e-4)
    for _ in range(3):
        loss, grads = ms.value_and_grad(net, None, optimizer.parameters)(*batch)
        optimizer(grads)
        losses.append(float(loss.asnumpy()))
    return losses


def images(folder):
    """Every few pixels of each transform's result."""
    image, inter, affine = files.picture(21, 26, 1), vision.Inter, vision.RandomAffine
    steps = [
        vision.Resize(size, how)
        for size in ((9, 10), (30, 41))
        for how in (inter.BILINEAR, inter.BICUBIC, inter.AREA, inter.PILCUBIC)
    ]
    steps += [vision.RandomColorAdjust(**{name: (1.4, 1.4)}) for name in ("brightness", "contrast", "saturation")]
    steps += [
        vision.RandomColorAdjust(hue=(0.2, 0.2)),
        vision.RandomColor((0.3, 0.3)),
        vision.RandomSharpness((1.8, 1.8)),
    ]
    steps += [vision.AutoContrast(5.0), vision.Equalize(), vision.Invert(), vision.RandomPosterize((3, 3))]
    steps += [
        vision.RandomSolarize((99, 99)),
        vision.Solarize((60, 150)),
        vision.GaussianBlur((5, 3), 1.2),
        vision.GaussianBlur(9),
    ]
    steps += [vision.Rotate(30, inter.BILINEAR), vision.RandomRotation((-20, -20), inter.BILINEAR)]
    steps += [
        affine(degrees, resample=inter.BILINEAR, **more)
        for degrees, more in [
            ((25, 25), {"scale": (1.3, 1.3)}),
            (0, {"shear": (15, 15)}),
            (0, {"shear": (0, 0, 15, 15)}),
            (0, {"translate": (2 / 26, 2 / 26, -1 / 7, -1 / 7)}),
        ]
    ]
    steps += [lambda a, step=x: step(vision.ToPIL()(a)) for x in (vision.Resize(9), vision.Grayscale(3))]
    results = [np.array(step(image)) for step in steps]
    return [
        [*x.shape, *x[len(x) // 4 : -len(x) // 4 : 3, x.shape[1] // 4 : -x.shape[1] // 4 : 4].ravel().tolist()]
        for x in results
    ]


def batches(folder):
    def source():
        return ds.GeneratorDataset([(np.arange(n % 5 + 1), n) for n in range(7)], ["ids", "n"], shuffle=False)

    (text := folder / "lines.txt").write_text("a b\n\nb c b\n", encoding="utf-8")
    (table := folder / "table.csv").write_text('x,y\n1,"a,b"\n2,c\n', encoding="utf-8")
    lines = ds.TextFileDataset(str(text), shuffle=False).map(ds.text.WhitespaceTokenizer())
    vocab = ds.text.Vocab.from_dataset(
        ds.TextFileDataset(str(text)).map(ds.text.WhitespaceTokenizer()), special_tokens=["?"]
    )
    found = [
        source().padded_batch(3, pad_info={"ids": ([None], -1)}),
        source().bucket_batch_by_length(["ids"], [3], [2, 3], pad_info={"ids": ([None], 9)}),
        source().batch(
            3, per_batch_map=lambda ids, info: ([x.sum() + info.get_batch_num() for x in ids],), input_columns=["ids"]
        ),
        source().project("n").batch(lambda info: info.get_batch_num() + 1),
        ds.NumpySlicesDataset(list(range(7)), ["n"], sampler=ds.DistributedSampler(3, 1, shuffle=False)),
        ds.NumpySlicesDataset(list(range(7)), ["n"], sampler=ds.SequentialSampler(2, 3)),
        lines.map([ds.text.AddToken("?"), ds.text.Truncate(3), ds.text.Lookup(vocab)]),
        ds.CSVDataset(str(table), column_defaults=[0, ""], shuffle=False),
    ]
    return [
        repr([[x.tolist() for x in row] for row in data.create_tuple_iterator(output_numpy=True, num_epochs=1)])
        for data in found
    ]


def operators(folder):
    def wave(*shape):
        return Tensor(np.sin(np.arange(np.prod(shape)) ** 1.5).reshape(shape), ms.float32)

    corners = np.abs(wave(30, 4).asnumpy()) * 4
    boxes = Tensor(np.hstack([corners[:, :2], corners[:, :2] + corners[:, 2:] + 1, wave(30, 1).asnumpy()]), ms.float32)
    regions, square = Tensor([[0, 1, 2, 7, 9], [1, 2, 2, 2.5, 2.5]], ms.float32), wave(2, 4, 4)
    positive = ops.matmul(square, square.swapaxes(1, 2)) + ops.eye(4)
    labels = Tensor([[0, 0], [0, 1], [1, 0]]), Tensor([0, 1, 1], ms.int32), Tensor([4, 3], ms.int32)
    results = [*ops.NMSWithMask(0.3)(boxes), *(ops.iou(boxes[:3, :4], boxes[3:5, :4], x) for x in ("iou", "iof"))]
    results += [ops.ROIAlign(2, 3, 0.5, 2, mode)(wave(2, 2, 6, 6), regions) for mode in (0, 1)]
    results += [*ops.CTCLoss()(wave(4, 2, 3), *labels), ops.MaxPool3D(2, 2, "same")(wave(1, 1, 3, 4, 3))]
    results += [
        ops.Erfinv()(wave(9)),
        ops.Pdist(3.0)(wave(4, 3)),
        ops.Cdist()(wave(2, 3), wave(3, 3)),
        ops.Renorm(1, 0, 1.0)(wave(3, 3)),
    ]
    results += [ops.Cross(1)(wave(2, 3), wave(2, 3) + 1), ops.GridSampler2D()(wave(1, 1, 3, 3), wave(1, 2, 2, 2))]
    results += [ops.GridSampler3D("nearest", "border")(wave(1, 1, 2, 3, 3), wave(1, 1, 2, 2, 3))]
    results += [ops.cholesky(positive), ops.inverse(square), ops.matrix_solve(square, wave(2, 4, 1), True)]
    results += [ops.MultiMarginLoss()(wave(3, 4), Tensor([0, 3, 1]), ops.ones(4))]
    return [[*x.shape, *x.asnumpy().astype(float).ravel().tolist()] for x in results]


FLOWS = [resnet, transfer, vit, dcgan, gan, fcn, sentiment, crf, images, batches, operators]

if __name__ == "__main__":
    found = {}
    for flow in (flow for flow in FLOWS if flow.__name__ in sys.argv[3:] or not sys.argv[3:]):
        (own := Path(sys.argv[1], flow.__name__)).mkdir(parents=True)
        found[flow.__name__] = flow(own)
    rounded = json.loads(json.dumps(found), parse_float=lambda text: float(f"{float(text):.7g}"))
    Path(sys.argv[2]).write_text(
        "{\n" + ",\n".join(f'"{name}": {json.dumps(x)}' for name, x in rounded.items()) + "\n}\n"
    )
