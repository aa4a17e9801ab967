"""Whether one neuron can compute an output, with a proof either way."""
