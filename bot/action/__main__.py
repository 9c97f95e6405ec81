"""`python -m bot.action`, which the action's last step but one runs."""

import gc
import sys

if __name__ == "__main__":
    gc.set_threshold(50_000)  # Most of a run is importing, and collecting meanwhile takes a tenth of it.
    from bot.action.run import main

    sys.exit(main())
