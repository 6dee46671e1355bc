"""What optimizers, loss scaling, datasets and `Model` share: the state of a training, and arithmetic on it."""
