"""Each kind of name has a probe, which looks for it in its owner in one version of a package."""
