"""From a stored delivery or a schedule to the behaviours, keeping the data current on the way."""
