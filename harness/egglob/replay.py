"""The entry point of `python -m egglob.replay`."""

from egglob.tools.replay import main

if __name__ == "__main__":
    main()
