"""Start a subprocess in its role: `python -I -S launch.py ROLE TARGET TOOL_FOLDER...`.

Those flags leave only the standard library on the path: no current folder, no `PYTHONPATH` and no
`.pth` files. The folders that hold the tools are named by the parent.
"""

import os
import sys

if __name__ == "__main__":
    role, target, *tool_folders = sys.argv[1:]
    sys.path += [os.path.dirname(os.path.dirname(__file__)), *tool_folders]  # noqa: PTH120
    __import__(f"child.{role}", fromlist=["main"]).main(target)
