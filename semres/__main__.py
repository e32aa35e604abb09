"""`python -m semres` is the `semres` command."""

from semres.cli import main

if __name__ == "__main__":
    main()
