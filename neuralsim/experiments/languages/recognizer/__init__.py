"""Learning a small recurrent network that recognizes strings of any length."""
