"""Chapter 4: what tokens cost, and how to do without them."""
