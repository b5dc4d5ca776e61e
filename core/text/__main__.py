"""`python -m graphlabel.core.text [MODEL ...]` fetches encoders, by default the default one."""

import sys

from graphlabel.core.text.choice import DEFAULT_ENCODER
from graphlabel.core.text.model_files import find_model

if __name__ == "__main__":
    for name in sys.argv[1:] or [DEFAULT_ENCODER]:
        print(name, find_model(name).revision)
