"""The parts of the driver, under a name that hides no module of a script's."""
