"""`python -m plmcircuits.stages RULE FLAGS` runs the stage of that name."""

import gc
import sys
from importlib import import_module

if __name__ == "__main__":
    # Importing torch makes a million lasting objects. Not collecting among them saves a second in every job.
    gc.disable()
    main = import_module(f"plmcircuits.stages.{sys.argv[1]}").main
    gc.freeze()
    gc.enable()
    import_module("plmcircuits.stage").run(main)
