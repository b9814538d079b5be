"""A progress bar for the `progress` argument of long work."""

import sys

from tqdm import tqdm

from course_utils.support.progress import Progress


def progress_bar(label: str) -> Progress:
    """A bar that removes itself when the work is done. TQDM_DISABLE=1 hides it."""
    bar = None

    def report(done: int, total: int) -> None:
        nonlocal bar
        if bar is None:  # not sooner: there may be no work, or an error first
            bar = tqdm(desc=label, total=total, leave=False, file=sys.stdout)
        bar.total = total
        bar.update(done - bar.n)
        if done >= total:
            bar.close()

    return report
