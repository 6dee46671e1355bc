"""Trains a small CNN on Fashion-MNIST, or exports its training step for examples/fashion_mnist_c.

python examples/fashion_mnist.py /usr/share/datasets/fashion-mnist --amp O2
"""

import argparse
import copy

import mindcc as ms
from mindcc import amp, dataset, nn
from mindcc.dataset import transforms, vision

BATCH = 100


def make_network():
    def block(inputs, outputs):
        return [nn.Conv2d(inputs, outputs, 3), nn.BatchNorm2d(outputs), nn.ReLU(), nn.MaxPool2d(2, 2)]

    head = [nn.Flatten(), nn.Dense(32 * 7 * 7, 128), nn.ReLU(), nn.Dropout(p=0.1), nn.Dense(128, 10)]
    return nn.SequentialCell([*block(1, 16), *block(16, 32), *head])


def load(folder, usage):
    rows = dataset.FashionMnistDataset(folder, usage, shuffle=usage == "train")
    rows = rows.map([vision.Rescale(1 / 255, 0), vision.HWC2CHW()], "image").map(transforms.TypeCast(ms.int32), "label")
    return rows.batch(BATCH, drop_remainder=True)


class LearnOrTest(nn.Cell):
    """One model for C, so that testing sees the weights that learning has written."""

    def __init__(self, step, network):
        super().__init__(auto_prefix=False)
        self.step = step
        shared = {id(parameter): parameter for parameter in network.get_parameters()}
        self.tester = copy.deepcopy(network, shared).set_train(False)

    def construct(self, image, label, learn):
        loss, skipped, right = ms.Tensor(0.0), ms.Tensor(False), ms.Tensor(0, ms.int32)
        if learn:
            loss, skipped, _ = self.step(image, label)
        else:
            right = (self.tester(image).argmax(1) == label).sum().astype(ms.int32)
        return loss, skipped, right


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", help="holds the four IDX files, gzipped or not")
    parser.add_argument("--epochs", type=int, default=3)
    parser.add_argument("--amp", choices=("O0", "O2"), default="O0", help="O2: float16, with dynamic loss scaling")
    parser.add_argument("--export", metavar="FILE", help="write the loss-scaled step as MindIR, and do not train")
    args = parser.parse_args()

    ms.set_seed(0)
    network, train_set = make_network(), load(args.folder, "train")
    rate = nn.CosineDecayLR(0.0, 0.003, args.epochs * len(train_set))
    model = ms.Model(
        network,
        nn.CrossEntropyLoss(),
        nn.Adam(network.trainable_params(), rate),
        metrics={"accuracy"},
        amp_level=args.amp,
        loss_scale_manager=amp.DynamicLossScaleManager(2**16) if args.amp == "O2" or args.export else None,
    )
    if args.export:
        image, label = next(iter(train_set))
        ms.export(LearnOrTest(model.train_network, network), image, label, ms.Tensor(True), file_name=args.export)
        return
    model.train(args.epochs, train_set, callbacks=[ms.LossMonitor(len(train_set)), ms.TimeMonitor()])
    print(f"test accuracy {model.eval(load(args.folder, 'test'))['accuracy']:.2%}")


if __name__ == "__main__":
    main()
