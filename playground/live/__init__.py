"""What the window needs from a run, with no Qt in it."""
