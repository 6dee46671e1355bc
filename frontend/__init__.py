"""Turns MindIR and ONNX files into graphs, and graphs into MindIR."""
