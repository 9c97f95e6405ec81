"""The weekly digest: what a maintainer should know and do, most urgent first."""
