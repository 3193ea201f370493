"""What `abut simulate` needs around a `World`: scene files, drawing and recording."""
