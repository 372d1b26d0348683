"""The Python end of the Calc add-in: a line of JSON in, a line of JSON out, until Calc closes the pipe."""

from __future__ import annotations

import json
import os
from contextlib import closing

from pot_engine.host import CALC, Service


def main() -> None:
    messages, orders = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "w")
    # Neither a stray print nor a browser that we start may touch the pipes.
    nowhere = os.open(os.devnull, os.O_RDWR)
    os.dup2(nowhere, 0)
    os.dup2(nowhere, 1)
    with closing(Service(CALC)) as service:
        for line in messages:
            print(json.dumps(service.exchange(json.loads(line))), file=orders, flush=True)


if __name__ == "__main__":
    main()
