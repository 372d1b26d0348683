"""The code of the sandbox's subprocesses.

They start without the rest of pot-ask on their path, so these modules import only each other
(relatively), the standard library and the two WebAssembly tools.
"""
