"""Checks a server before and after it goes to work, and says how to mend what is wrong."""
