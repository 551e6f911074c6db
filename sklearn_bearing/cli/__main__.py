"""Run the command as ``python -m sklearn_bearing.cli``."""

from sklearn_bearing.cli._main import run

if __name__ == "__main__":
    run()
