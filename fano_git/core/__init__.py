"""Data and pure functions: nothing here touches a disk, a network or a model."""
