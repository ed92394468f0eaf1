"""The RCE network and its answers."""
