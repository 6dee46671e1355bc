"""Between Python models and MindIR files: `export` writes one, and `load` with `GraphCell` makes a cell of one."""
