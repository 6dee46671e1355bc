"""Mixed precision: the `lists`, the `policies` that cast around operations, the `levels`, and `build`ing a step."""
