"""The ``sklearn-bearing`` command."""
