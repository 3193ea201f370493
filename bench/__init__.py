"""Times abut beside its peers: `./dev bench`."""
