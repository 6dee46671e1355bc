"""The functions of `mindcc.ops`, other than those of neural networks. Most are methods of `Tensor` too."""
