"""One function for each section of the digest. `bot.digest.build` lists them in order."""
