"""Growing an RCE network. `rule.py` holds the rule, and `trainer.py` the public class."""
