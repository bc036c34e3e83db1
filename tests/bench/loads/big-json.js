// Builds a large document, and writes and parses it a few times.
for (let round = 0; round < 4; round++) {
  const rows = Array.from({ length: 300000 }, (_, nr) => ({ id: nr, name: `row ${nr}`, tags: [nr, nr * 0.5, null] }));
  if (JSON.parse(JSON.stringify(rows)).length !== rows.length) process.exit(1);
}
