"""Watch a script without judging it: the probe in its process, and the typed events that the probe sends."""
