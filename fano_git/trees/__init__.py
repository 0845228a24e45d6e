"""Documents in trees: bringing them in, finding them a place, and keeping the trees in order."""
