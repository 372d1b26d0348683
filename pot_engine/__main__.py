"""`python -m pot_engine` is the `pot` command."""

from pot_engine.cli.main import main

if __name__ == "__main__":
    main()
