"""The statement at which a failure ends, why it failed, and the changes that are proved to mend it."""
