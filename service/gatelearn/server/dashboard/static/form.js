// The form for a new job. It posts to the API, as any other client does.
const form = document.getElementById("new-job");
const refusal = document.getElementById("refusal");
const submit = document.getElementById("submit");

const currentTable = () => form.querySelector(".truth:not([hidden])");
const cellsOf = (table) => [...table.querySelectorAll(".bit")];
const bitsOf = (table) => cellsOf(table).map((cell) => Number(cell.checked));

function update() {
  for (const fieldset of form.querySelectorAll("[data-when]")) {
    const [name, value] = fieldset.dataset.when.split("=");
    fieldset.hidden = fieldset.disabled = form.elements[name].value !== value;
  }
  const bits = bitsOf(currentTable()).join("");
  for (const preset of currentTable().querySelectorAll("[data-bits]")) {
    preset.setAttribute("aria-pressed", preset.dataset.bits === bits);
  }
}

/** The gate's name if it has one. In a table: reference x0 changes fastest, and row 0 is last. */
function referenceOf(table) {
  const named = table.querySelector("[aria-pressed=true]");
  if (named) return named.value;
  const bits = bitsOf(table);
  const mirrored = (row) =>
    parseInt([...row.toString(2).padStart(Math.log2(bits.length), "0")].reverse().join(""), 2);
  return `table:0b${bits.map((_, row) => bits[mirrored(row)]).reverse().join("")}`;
}

function request() {
  const body = new FormData(form);
  for (const { name } of form.querySelectorAll("[data-switch]")) body.delete(name);
  const { source, dataset } = form.elements;
  if (source.value === "table") body.set("dataset", referenceOf(currentTable()));
  if (source.value === "name") body.set("dataset", dataset.value || dataset.placeholder);
  for (const name of ["ignore", "outputs", "categorical", "keep_columns", "missing_words"]) {
    const text = body.get(name)?.trim() ?? "";
    body.delete(name);
    // The server reads a list that was pasted from a refusal, as in ['a', 'b'].
    const items = /^\[.*\]$/.test(text) ? [text] : text.split(",");
    for (const item of items) body.append(name, item.trim());
  }
  if (body.get("file")?.size > Number(form.dataset.mostBytes)) {
    throw Object.assign(new Error("the file is past this server's limit"), { field: "file" });
  }
  return body;
}

function refuse({ message, field }) {
  Object.assign(refusal, { textContent: message, hidden: false });
  const input = form.querySelector(`[name="${CSS.escape(field ?? "")}"]:enabled`);
  if (!input) return;
  input.closest("details")?.setAttribute("open", "");
  input.setAttribute("aria-invalid", "true");
  input.after(refusal);
  input.focus();
}

form.addEventListener("change", update);
form.addEventListener("click", ({ target }) => {
  const { bits } = target.dataset;
  if (!bits) return;
  cellsOf(currentTable()).forEach((cell, row) => (cell.checked = bits[row] === "1"));
  update();
});
form.addEventListener("submit", async (event) => {
  event.preventDefault();
  form.querySelector("[aria-invalid]")?.removeAttribute("aria-invalid");
  submit.before(Object.assign(refusal, { hidden: true }));
  Object.assign(submit, { disabled: true, textContent: "Submitting…" });
  try {
    await submitJob(`/v1/${form.elements.route.value}`, request());
  } catch (error) {
    refuse(error);
  }
  Object.assign(submit, { disabled: false, textContent: "Submit" });
});
addEventListener("pageshow", update);
update();
