"""The built-in plugins. They use `gatelearn` exactly as an outside plugin does."""
