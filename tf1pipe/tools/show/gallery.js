"use strict";
// The page is complete without this script, which adds the filters, the switches and the enlarged view.
const find = (selector) => document.querySelector(selector);
const findAll = (selector) => [...document.querySelectorAll(selector)];
const figures = findAll("main figure");
const selects = findAll(".filters select");
const bars = findAll("#histogram button");
const shownFigures = () => figures.filter((figure) => !figure.hidden);
document.body.classList.add("scripted");

// Filters. An option's value is a word that a figure must have, or empty for any figure.

function applyFilters() {
  const wanted = selects.map((select) => select.value).filter(Boolean);
  const label = find("#filter")?.value ?? "";
  for (const figure of figures) {
    const has = figure.dataset.has.split(" ");
    figure.hidden = !wanted.every((word) => has.includes(word));
  }
  for (const box of findAll(".box")) box.classList.toggle("other", label !== "" && !box.classList.contains(label));
  for (const bar of bars) bar.setAttribute("aria-pressed", bar.value === label);
  for (const line of findAll("#filtered [data-class]")) line.hidden = line.dataset.class !== label;
  const numbers = shownFigures().map((figure) => Number(figure.querySelector("b").textContent.slice(1)));
  find("#filtered").hidden = wanted.length === 0;
  find("#shown").textContent = `${numbers.length} of this page's ${figures.length.toLocaleString("en")} records match.`;
  find("#numbers").textContent = `--records ${asRuns(numbers)}`;
  find("#numbers").parentElement.hidden = numbers.length === 0;
  scrollTo(0, 0);
}

// 1, 2, 3 and 7 as "1-3,7"
function asRuns(numbers) {
  const runs = [];
  for (const number of numbers) {
    if (runs.at(-1)?.last === number - 1) runs.at(-1).last = number;
    else runs.push({ first: number, last: number });
  }
  return runs.map(({ first, last }) => (first === last ? first : `${first}-${last}`)).join(",");
}

for (const select of selects) select.onchange = applyFilters;
find("#clear").onclick = () => {
  for (const select of selects) select.value = "";
  applyFilters();
  find("main").focus({ preventScroll: true });
};
for (const bar of bars) {
  bar.onclick = () => {
    find("#filter").value = find("#filter").value === bar.value ? "" : bar.value;
    applyFilters();
  };
}

find("#search")?.addEventListener("input", (event) => {
  const sought = event.target.value.toLowerCase();
  for (const row of findAll("#histogram button, .absent li")) {
    row.hidden = !row.firstElementChild.textContent.toLowerCase().includes(sought);
  }
});

find("#size").oninput = (event) => find("main").style.setProperty("--size", 2 ** event.target.value);

// Each layer has a switch beside the pictures and one in the enlarged view.

const switches = findAll(".layers input");
for (const input of switches) {
  input.onchange = () => {
    document.body.classList.toggle(`no-${input.name}`, !input.checked);
    for (const twin of switches) if (twin.name === input.name) twin.checked = input.checked;
  };
}

// The enlarged view

const dialog = find("dialog");
const large = find("#large");
let enlarged = null;

function enlarge(figure) {
  enlarged = figure;
  const [picture, ...about] = figure.cloneNode(true).children;
  large.replaceChildren(picture.firstElementChild);
  find("#about").replaceChildren(...about);
  find("#about details").open = true;
  const shown = shownFigures();
  find("#position").textContent = `${shown.indexOf(figure) + 1} of ${shown.length}`;
  zoom(false);
  if (!dialog.open) dialog.showModal();
}

function step(by) {
  const shown = shownFigures();
  enlarge(shown[shown.indexOf(enlarged) + by] || enlarged);
}

// x and y are the point to bring to the middle, as fractions of the picture.
function zoom(isOn, x = 0.5, y = 0.5) {
  large.classList.toggle("zoomed", isOn);
  find("#zoom").setAttribute("aria-pressed", isOn);
  const stage = large.firstElementChild;
  large.scrollTo(x * stage.offsetWidth - large.clientWidth / 2, y * stage.offsetHeight - large.clientHeight / 2);
}

const isZoomed = () => large.classList.contains("zoomed");
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

for (const figure of figures) figure.firstElementChild.onclick = () => enlarge(figure);
find("#previous").onclick = () => step(-1);
find("#next").onclick = () => step(1);
find("#zoom").onclick = () => zoom(!isZoomed());
find("#close").onclick = () => dialog.close();

large.onclick = (event) => {
  if (event.target === large) return dialog.close();
  const { left, top, width, height } = large.firstElementChild.getBoundingClientRect();
  zoom(!isZoomed(), (event.clientX - left) / width, (event.clientY - top) / height);
};

// On the document, since a step may remove the element that has the focus.
document.addEventListener("keydown", (event) => {
  if (!dialog.open || !(event.key in ARROWS) || event.altKey || event.ctrlKey || event.metaKey) return;
  const [right, down] = ARROWS[event.key];
  if (isZoomed()) large.scrollBy(100 * right, 100 * down);
  else if (right) step(right);
  else return;
  event.preventDefault();
});

dialog.onclose = () => enlarged.firstElementChild.focus();
