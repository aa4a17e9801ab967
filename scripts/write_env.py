"""Gives .env each secret that docker-compose.yml needs and that it lacks, drawn at random.

With --link, it also prints the address at which to log in.
"""

import os
import secrets
import sys
from pathlib import Path

SECRETS = ("GATELEARN_TOKEN", "GATELEARN_POSTGRES_PASSWORD", "GATELEARN_REDIS_PASSWORD")

path = Path(".env")
path.touch(mode=0o600)
path.chmod(0o600)
lines = path.read_text().splitlines()
values = {name.strip(): value.strip("\"' ") for name, _, value in (x.partition("=") for x in lines)}
# A secret that exists must stay: PostgreSQL's volume remembers its password.
drawn = {name: secrets.token_hex(24) for name in SECRETS if not values.get(name)}
if drawn:
    lines += [f"{name}={value}" for name, value in drawn.items()]
    path.write_text("".join(f"{line}\n" for line in lines))

if "--link" in sys.argv:
    values |= drawn | os.environ  # as in Compose, the environment wins
    port = values.get("GATELEARN_PORT") or 8000
    print(f"Log in at http://127.0.0.1:{port}/login#token={values['GATELEARN_TOKEN']}")
