"""Each view's export rule: from its live form to the one that a shared file holds.

The rule is the same for all. A file holds single rows only where it counts them (`Terms.rows`);
all else in it describes five rows or more, in no order.
"""
