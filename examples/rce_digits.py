"""Handwritten digits, where the class 9 is added after the others have been learned.

The data is E. Alpaydin and C. Kaynak's, from the UCI repository, as scikit-learn bundles it.
"""

from sklearn.datasets import load_digits

import neuralsim as ns

images, digits = load_digits(return_X_y=True)
rows, labels, test_rows, test_labels = images[::2], digits[::2], images[1::2], digits[1::2]
is_nine, is_test_nine = labels == 9, test_labels == 9


def show(title):
    print(f"{title}, {len(net.prototypes)} prototypes")
    for name, chosen in [("0 to 8", ~is_test_nine), ("nines", is_test_nine)]:
        print(f"  {name:>6}: {net.report(test_rows[chosen], test_labels[chosen]).summary}")


net = ns.RCENetwork(max_radius=26)  # A finite radius leaves room for what it has never seen.
trainer = ns.RCENetworkTrainer(net)
trainer.train(rows[~is_nine], labels[~is_nine])
show("Without nines")

trainer.train(rows[is_nine], labels[is_nine])  # The trainer rechecks the earlier digits itself.
show("With nines")

print("\nForced to choose:", net.report(test_rows, test_labels, force=True))
