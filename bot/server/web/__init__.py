"""The HTTP side of `fixtrail serve`."""
