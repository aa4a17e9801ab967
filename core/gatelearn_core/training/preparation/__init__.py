"""What the settings come to on one dataset: defaults, the start, class weights and decimals."""
