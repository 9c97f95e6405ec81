"""Makes each change atomic, and sends its webhooks only once it is complete."""

import functools


def change(method):
    """For methods of anything that has a `github` attribute."""

    @functools.wraps(method)
    def atomic(self, *args, **kwargs):
        with self.github.atomically():
            result = method(self, *args, **kwargs)
        if not self.github.is_changing():
            self.github.webhooks.flush()
        return result

    return atomic
