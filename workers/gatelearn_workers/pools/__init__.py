"""The three homes of a runner: Celery's processes, plain processes, and threads."""
