"""The pictures that the command line draws."""
