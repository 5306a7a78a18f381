// Keeps the reports that hold every word typed, and shows a line of each that matched.
const box = document.querySelector("input");
const fold = (text) => text.normalize("NFKD").replace(/[\u0300-\u036f]/g, "").toLowerCase();
const reports = [...document.querySelectorAll(".reports li")].map((item) => ({
  item,
  text: fold(`${item.textContent}\n${item.dataset.text}`),
}));

function search() {
  const words = fold(box.value).split(/\s+/).filter(Boolean);
  let found = 0;
  for (const { item, text } of reports) {
    item.hidden = !words.every((word) => text.includes(word));
    if (item.hidden) continue;
    found += 1;
    const lines = words.length ? item.dataset.text.split("\n") : [];
    item.querySelector(".place").textContent = lines.find((line) => fold(line).includes(words[0]));
  }
  document.getElementById("found").textContent = words.length ? `${found} found of ` : "";
}

box.hidden = false;
box.addEventListener("input", search);
addEventListener("pageshow", search);
