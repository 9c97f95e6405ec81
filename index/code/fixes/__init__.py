"""Does that code have a fix?"""
