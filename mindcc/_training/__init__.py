"""What optimizers, loss scaling, datasets and `Model` share: checks of options, and arithmetic on training state."""
