"""Run the command as ``python -m sklearn_bearing.cli``."""

from sklearn_bearing.cli._main import main

if __name__ == "__main__":
    main(prog_name="sklearn-bearing")
