"""The loops that drive compiled steps: `Model`, and data sinking."""
