"""The loops that drive compiled steps: `Model` with its `scoring`, and data sinking."""
