// As in the files that nodelabel writes, a cell that a spreadsheet would run gets an apostrophe, which its readers remove.
function csvCell(text) {
  const isFormula = /^'*[=+\-@]/.test(text) && !/^([+-](\d+\.?\d*|\.\d+)([eE][+-]?\d+)?|@\w+)$/.test(text);
  const safe = isFormula ? `'${text}` : text;
  return /[,;\t"\r\n]/.test(safe) ? `"${safe.replaceAll('"', '""')}"` : safe;
}

// A set of labels is joined by semicolons, and a label that holds one is quoted.
const joinSet = (names) => names.map((name) => (/;|^"/.test(name) ? `"${name.replaceAll('"', '""')}"` : name)).join(";");
const splitSet = (text) => [...text.matchAll(/"((?:[^"]|"")*)"|[^;]+/g)].map(([plain, inner]) => inner?.replaceAll('""', '"') ?? plain);

// The byte-order mark tells Excel that the file is UTF-8.
function download(name, rows) {
  const lines = rows.map((row) => `${row.map(csvCell).join(",")}\n`);
  const href = URL.createObjectURL(new Blob(["\ufeff", ...lines], { type: "text/csv" }));
  element("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
