"""The library behind the book: data, models, experiments and verdicts for tunnel boring."""

import threading
import warnings

from tqdm import tqdm

# torch imports tqdm's notebook bars, which ask for widgets. Our progress bars are plain text.
warnings.filterwarnings("ignore", "IProgress not found")
# tqdm's own lock starts a helper process, which delays a kernel's end and then warns of a leak.
tqdm.set_lock(threading.RLock())
