// Without this script a citation is a link to its quote under Sources; with it, the quote comes
// to the citation. The card holds copies of the page's own nodes, so no text is parsed as HTML.
const card = document.getElementById("card");
const sheet = matchMedia("(max-width: 40rem), (pointer: coarse) and (max-height: 30rem)");
const GAP = 12;
let current = null;
let pinned = false;
let timer = 0;

function copy(node) {
  const twin = node.cloneNode(true);
  twin.removeAttribute("id");
  return twin;
}

function fill(cite) {
  const parts = new Set();
  for (const id of cite.dataset.quotes.split(" ").filter(Boolean)) {
    const quote = document.getElementById(id);
    parts.add(quote.closest(".source").querySelector(".name")).add(quote);
  }
  const evidence = card.querySelector(".evidence");
  evidence.replaceChildren(...[...parts].map(copy));
  if (cite.dataset.calculation) {
    const sum = document.createElement("code");
    sum.textContent = cite.dataset.calculation;
    evidence.prepend(sum);
  }
  const verdict = document.getElementById(`verdict-${cite.dataset.verdict}`);
  card.querySelector(".bar span").replaceChildren(verdict ? copy(verdict) : "");
}

function place() {
  card.removeAttribute("style");
  card.classList.toggle("sheet", sheet.matches);
  if (!current || sheet.matches) return;
  const mark = current.querySelector("b").getBoundingClientRect();
  const sentence = current.parentElement.getBoundingClientRect();
  const below = innerHeight - sentence.bottom - 2 * GAP;
  const above = sentence.top - 2 * GAP;
  const under = below >= card.offsetHeight || below >= above;
  card.style.maxHeight = `${Math.min(Math.max(under ? below : above, 160), card.offsetHeight + 1)}px`;
  const room = document.documentElement.clientWidth - card.offsetWidth - GAP;
  const left = Math.max(GAP, Math.min(mark.left - card.offsetWidth / 2, room));
  const top = under ? sentence.bottom + GAP : sentence.top - GAP - card.offsetHeight;
  card.style.left = `${left + scrollX}px`;
  card.style.top = `${top + scrollY}px`;
}

function show(cite, pin = false) {
  clearTimeout(timer);
  current?.setAttribute("aria-expanded", false);
  [current, pinned] = [cite, pin];
  card.hidden = !cite;
  card.classList.toggle("pinned", pin);
  if (!cite) return;
  cite.setAttribute("aria-expanded", true);
  fill(cite);
  place();
  if (pin) card.focus({ preventScroll: true });
}

function dismiss() {
  current?.focus({ preventScroll: true });
  show(null);
}

function preview(cite) {
  if (!pinned && !sheet.matches) show(cite);
}

function leave() {
  clearTimeout(timer);
  if (!pinned) timer = setTimeout(() => show(null), 200);
}

for (const cite of document.querySelectorAll(".cite")) {
  cite.addEventListener("mouseenter", () => preview(cite));
  cite.addEventListener("focus", () => preview(cite));
  cite.addEventListener("mouseleave", leave);
  cite.addEventListener("blur", leave);
  cite.addEventListener("click", (event) => {
    event.preventDefault();
    if (pinned && current === cite) show(null);
    else show(cite, true);
  });
}
card.addEventListener("mouseenter", () => clearTimeout(timer));
card.addEventListener("focusin", () => clearTimeout(timer));
card.addEventListener("mouseleave", leave);
card.querySelector("button").addEventListener("click", dismiss);
document.addEventListener("click", (event) => event.target.closest(".cite, #card") || show(null));
addEventListener("keydown", (event) => event.key === "Escape" && dismiss());
addEventListener("resize", place);

const unfold = (open) => document.querySelectorAll("details").forEach((d) => (d.open = open));
addEventListener("beforeprint", () => unfold(true));
addEventListener("afterprint", () => unfold(false));
unfold(location.hash.startsWith("#quote-"));
