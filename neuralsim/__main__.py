"""`python -m neuralsim` is the `neuralsim` command."""

from neuralsim.cli import main

if __name__ == "__main__":
    main()
