"""Generated reports whose truth is known, because everything in them is really installed and run.

`stories` invents packages and a script that fails, `computer` installs and runs them, and `trial` gives the output to
the bot, checks each claim against the releases, follows the advice and runs the script again.
"""
