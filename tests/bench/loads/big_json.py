"""Builds a large document, and writes and parses it a few times."""
import json

for _ in range(3):
    rows = [{"id": nr, "name": f"row {nr}", "tags": [nr, nr * 0.5, None]} for nr in range(200000)]
    assert len(json.loads(json.dumps(rows))) == len(rows)
