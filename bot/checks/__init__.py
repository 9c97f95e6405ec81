"""One module for each kind of fact that a diagnosis can prove, with its wording."""
