"""One function for each section of the digest. `bot.behaviours.digest.build` lists them in order."""
