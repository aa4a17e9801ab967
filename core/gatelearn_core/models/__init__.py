"""Trained models: predicting, scoring and the model file."""
