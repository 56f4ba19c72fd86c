// Filters, sorts and opens the rows that the template wrote. It only moves and hides elements, and makes no markup.
"use strict";

const filters = document.querySelector("#filters");
const table = document.querySelector("#waits table");
const waits = [...table.tBodies];
const collator = new Intl.Collator("en", { numeric: true });

function applyFilters() {
  const words = filters.elements.text.value.toLowerCase().split(/\s+/);
  const choices = [...filters.querySelectorAll("select")].filter((select) => select.value);
  for (const wait of waits) {
    const text = wait.rows[0].textContent.toLowerCase();
    const isChosen = choices.every((select) => wait.dataset[select.name] === select.value);
    wait.hidden = !(isChosen && words.every((word) => text.includes(word)));
  }
  filters.elements.shown.value = `${waits.filter((wait) => !wait.hidden).length} of ${waits.length}`;
}

function compare(key, direction, a, b) {
  const [one, other] = [a.dataset[key], b.dataset[key]];
  // An unknown length goes last in both directions.
  if (one === "" || other === "") return (one === "") - (other === "");
  if (key === "verdict") return direction * (a.dataset.rank - b.dataset.rank);
  return direction * (key === "seconds" ? one - other : collator.compare(one, other));
}

function sortBy(button) {
  const heading = button.parentElement;
  const direction = heading.getAttribute("aria-sort") === "ascending" ? -1 : 1;
  table.querySelector("[aria-sort]").removeAttribute("aria-sort");
  heading.setAttribute("aria-sort", direction > 0 ? "ascending" : "descending");
  table.append(...[...waits].sort((a, b) => compare(button.dataset.sort, direction, a, b)));
}

function setOpen(wait, isOpen) {
  wait.rows[1].hidden = !isOpen;
  wait.querySelector("[aria-expanded]").setAttribute("aria-expanded", isOpen);
}

function showOnly(verdict) {
  filters.reset();
  filters.elements.verdict.value = waits.some((wait) => wait.dataset.verdict === verdict) ? verdict : "";
  applyFilters();
}

filters.addEventListener("input", applyFilters);
filters.addEventListener("submit", (event) => event.preventDefault());
for (const button of table.querySelectorAll("[data-sort]")) {
  button.addEventListener("click", () => sortBy(button));
}
for (const wait of waits) {
  wait.rows[0].addEventListener("click", () => setOpen(wait, wait.rows[1].hidden));
}
for (const tile of document.querySelectorAll("[data-show]")) {
  tile.addEventListener("click", () => showOnly(tile.dataset.show));
}
for (const link of document.querySelectorAll("a[href^='#wait-']")) {
  link.addEventListener("click", () => {
    showOnly("");
    setOpen(document.querySelector(link.hash), true);
  });
}
// A browser may bring back the form's values on reload.
addEventListener("pageshow", applyFilters);
