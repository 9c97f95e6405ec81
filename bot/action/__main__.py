"""`python -m bot.action`, which the action's last step but one runs."""

import sys

from bot.action.run import main

sys.exit(main())
