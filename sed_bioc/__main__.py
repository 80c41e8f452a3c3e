"""`python -m sed_bioc` is the `sed-bioc` command."""

from .cli import main

main()
