"""Diagnostic panels: a signature, the genes that normalize it, and a frozen rule."""
