"""What a repository already knows: its threads, its code, and how to search them."""
