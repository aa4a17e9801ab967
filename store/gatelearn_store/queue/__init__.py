"""Jobs and their batches, from submit to the end. What a batch holds is opaque here."""
