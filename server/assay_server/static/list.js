// Moving through a list of cases, and selecting some.

import { isShortcut } from "./keys.js";

const rows = [...document.querySelectorAll(".cases li")];
const boxes = rows.flatMap((row) => row.querySelector("input") ?? []);
const all = document.getElementById("select-page");
const decide = document.getElementById("decide-selected");
const count = document.getElementById("selected-count");

function showSelection() {
  if (!(all instanceof HTMLInputElement && decide instanceof HTMLButtonElement && count)) return;
  const selected = boxes.filter((box) => box.checked).length;
  count.textContent = selected ? String(selected) : "";
  decide.disabled = selected === 0;
  all.checked = selected === boxes.length;
  all.indeterminate = selected > 0 && !all.checked;
}

document.addEventListener("keydown", (event) => {
  if (event.repeat || !isShortcut(event)) return;
  const place = rows.findIndex((row) => row.contains(document.activeElement));
  const key = event.key.toLowerCase();
  if (key === "x") rows[place]?.querySelector("input")?.click();
  if (key === "j" || key === "k") {
    const row = rows[Math.max(0, place + (key === "j" ? 1 : -1))];
    const link = row ? row.querySelector("a") : document.querySelector("a[rel=next]");
    if (link instanceof HTMLElement) link.focus();
  }
});

document.getElementById("list")?.addEventListener("change", (event) => {
  if (all instanceof HTMLInputElement && event.target === all) {
    for (const box of boxes) box.checked = all.checked;
  }
  showSelection();
});
// Going back restores the ticks, and fires no change.
window.addEventListener("pageshow", showSelection);
showSelection();
