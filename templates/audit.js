// Filters, sorts and opens the rows that the template wrote. It only moves and hides elements, and makes no markup.
"use strict";

const filters = document.querySelector("#filters");
const table = document.querySelector("#waits table");
const waits = [...(table?.tBodies ?? [])];
const collator = new Intl.Collator("en", { numeric: true });
const MINUTES_IN_A_DAY = 24 * 60;

function firesAt(wait, hour, minute) {
  const has = (numbers, number) => numbers?.split(" ").includes(String(number));
  return has(wait.dataset.hours, hour) && has(wait.dataset.minutes, minute);
}

function fits(wait, { name, value }) {
  if (name === "folder") return wait.dataset.place.startsWith(value);
  if (name === "minute") return firesAt(wait, ...value.split(":").map(Number));
  if (name !== "text") return wait.dataset[name] === value;
  const texts = [...wait.rows[0].querySelectorAll("td")].map((cell) => cell.textContent);
  const [text, path] = [texts.join(" ").toLowerCase(), `/${wait.dataset.place.toLowerCase()}`];
  // A word that ends in a slash is a whole folder's name, so `api/` is not `legacy-api/`.
  const holds = (word) => (word.endsWith("/") ? path.includes(word.replace(/^\/?/, "/")) : text.includes(word));
  return value.toLowerCase().split(/\s+/).every(holds);
}

function applyFilters() {
  const chosen = [...filters.elements].filter((field) => field.name && field.value.trim());
  for (const wait of waits) wait.hidden = !chosen.every((field) => fits(wait, field));
  const shown = waits.filter((wait) => !wait.hidden).length;
  const terms = chosen.map(({ name, value }) => `${name} “${value}”`).join(", ");
  document.querySelector("#filtered output").value = `Filtered to ${shown} of ${waits.length}: ${terms}.`;
  document.querySelector("#filtered").hidden = chosen.length === 0;
}

function showOnly(name, value) {
  for (const field of filters.querySelectorAll("[name]")) field.value = field.name === name ? value : "";
  applyFilters();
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

function reveal(hash) {
  const wait = waits.find((wait) => `#${wait.id}` === hash);
  document.querySelector("#gone").hidden = Boolean(wait) || !hash.startsWith("#wait-");
  if (!wait) return;
  if (wait.hidden) showOnly();
  setOpen(wait, true);
  wait.scrollIntoView();
}

// A bar is narrower than a pointer, so a click takes the tallest one close by, or else the nearest.
function showMinuteAt(chart, event) {
  const counts = new Array(MINUTES_IN_A_DAY).fill(0);
  for (const { dataset } of waits.filter((wait) => wait.dataset.hours && wait.dataset.minutes)) {
    for (const hour of dataset.hours.split(" ")) {
      for (const minute of dataset.minutes.split(" ")) counts[hour * 60 + Number(minute)] += 1;
    }
  }
  const { left, width } = chart.getBoundingClientRect();
  const pixelsAway = (at) => Math.abs(left + ((at + 0.5) / MINUTES_IN_A_DAY) * width - event.clientX);
  const heightIfClose = (at) => (pixelsAway(at) <= 4 ? counts[at] : 0);
  const bars = [...counts.keys()].filter((at) => counts[at]);
  const [at] = bars.sort((a, b) => heightIfClose(b) - heightIfClose(a) || pixelsAway(a) - pixelsAway(b));
  showOnly("minute", [Math.floor(at / 60), at % 60].map((part) => String(part).padStart(2, "0")).join(":"));
  document.querySelector("#waits").scrollIntoView();
}

function onClick(selector, act) {
  for (const element of document.querySelectorAll(selector)) {
    element.addEventListener("click", (event) => act(element, event));
  }
}

filters?.addEventListener("input", applyFilters);
filters?.addEventListener("submit", (event) => event.preventDefault());
filters?.addEventListener("reset", () => showOnly());
onClick("[data-sort]", sortBy);
onClick("[data-filter]", ({ dataset }) => showOnly(dataset.filter, dataset.value));
onClick("#day .total svg", showMinuteAt);
onClick("tbody tr:first-child", (row, event) => {
  if (!event.target.closest("a")) setOpen(row.parentElement, row.nextElementSibling.hidden);
});
// A link to where the page already is causes no `hashchange`.
onClick("a[href^='#wait-']", (link) => reveal(link.hash));
addEventListener("hashchange", () => reveal(location.hash));
addEventListener("pageshow", () => {
  // A browser may bring back the form's values.
  if (filters) applyFilters();
  reveal(location.hash);
});
// Paper cannot be unfolded.
addEventListener("beforeprint", () => {
  for (const fold of document.querySelectorAll("#day details, #targets details")) fold.open = true;
});
