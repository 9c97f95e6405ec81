"""Reading export files: from bytes to text, and from text to JSON objects."""
