"""The entry point of `python -m egglob.replay`."""

from egglob.tools.replaying.program import main

if __name__ == "__main__":
    main()
