"""Which code does a reporter run?"""
