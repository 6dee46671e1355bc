"""From a graph to C: graph passes, kernel plans, the memory plan, targets and rendering."""
