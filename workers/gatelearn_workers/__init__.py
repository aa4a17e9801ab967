"""The runner, and the Celery worker and pools that call it."""
