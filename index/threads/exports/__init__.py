"""Reading exports: from bytes to text, from text to JSON objects, and from those to checked fields."""
