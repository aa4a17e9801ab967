"""What jobs and fits give back."""
