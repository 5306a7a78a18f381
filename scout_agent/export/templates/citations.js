// Without this script a mark is a link to its quote or its premises below the report; with it,
// they come to the mark. The card holds copies of the page's own nodes, so no text is parsed.
const card = document.getElementById("card");
const sheet = matchMedia("(max-width: 40rem), (pointer: coarse) and (max-height: 30rem)");
const GAP = 12;
const HOVER_MS = 200;
let shown = null; // the mark whose card is open
let pinned = null; // the mark that the card returns to when the pointer leaves another
let timer = 0;
let goingBack = false;

// What the card holds

function copy(node) {
  const twin = node.cloneNode(true);
  twin.removeAttribute("id");
  return twin;
}

const targetOf = (cite) => document.getElementById(cite.hash.slice(1));
const remarksOn = (cite) => [...cite.parentElement.querySelectorAll(".sum, .reason")].map(copy);

function quotesOf(cite) {
  const parts = new Set([targetOf(cite).closest(".source").querySelector(".name")]);
  for (const id of cite.dataset.quotes.split(" ").filter(Boolean)) {
    const quote = document.getElementById(id);
    parts.add(quote.closest(".source").querySelector(".name")).add(quote);
  }
  return [...parts].map(copy);
}

function premisesOf(cite) {
  const premises = [...targetOf(cite).querySelectorAll(".cite")].map((own) => {
    const details = document.createElement("details");
    const summary = document.createElement("summary");
    const sentence = own.parentElement;
    summary.append(copy(sentence.querySelector(".words")), ` ${own.textContent} `);
    summary.append(...[...sentence.querySelectorAll(".warning")].map(copy));
    details.append(summary, ...remarksOn(own), ...quotesOf(own));
    return details;
  });
  const legend = targetOf(cite).parentElement.querySelector("summary").textContent;
  const note = Object.assign(document.createElement("p"), { className: "place", textContent: legend });
  return [...premises, note];
}

function fill(cite) {
  const evidence = cite.matches(".reasoning") ? premisesOf(cite) : quotesOf(cite);
  card.querySelector(".evidence").replaceChildren(...remarksOn(cite), ...evidence);
  const verdict = document.getElementById(`verdict-${cite.dataset.verdict}`);
  card.querySelector(".bar span").replaceChildren(verdict ? copy(verdict) : "");
}

// Where it stands

function place() {
  const scrolled = card.scrollTop;
  card.removeAttribute("style");
  card.classList.toggle("sheet", sheet.matches);
  if (shown && !sheet.matches) placeBeside(shown);
  card.scrollTop = scrolled;
}

function placeBeside(cite) {
  const mark = cite.querySelector("b").getBoundingClientRect();
  const sentence = cite.parentElement.getBoundingClientRect();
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

function raiseAboveSheet() {
  if (!shown || !sheet.matches) return;
  const bottom = shown.parentElement.getBoundingClientRect().bottom;
  scrollBy(0, Math.max(0, bottom + GAP - card.getBoundingClientRect().top));
}

// Opening and closing

function show(cite) {
  clearTimeout(timer);
  card.hidden = !cite;
  card.classList.toggle("pinned", cite === pinned);
  if (cite === shown) return;
  shown?.setAttribute("aria-expanded", false);
  shown = cite;
  if (!cite) return;
  cite.setAttribute("aria-expanded", true);
  fill(cite);
  place();
  card.scrollTop = 0;
}

function pin(cite) {
  pinned = cite;
  show(cite);
  syncHistory();
  raiseAboveSheet();
  if (cite) card.focus({ preventScroll: true });
}

function dismiss() {
  const cite = pinned ?? shown;
  cite?.focus({ preventScroll: true });
  cite?.scrollIntoView({ block: "nearest" });
  pin(null);
}

function showSoon(cite) {
  clearTimeout(timer);
  timer = setTimeout(() => show(cite), HOVER_MS);
}

// An open sheet has an entry in the history, so that Back closes it and stays in the report.
function syncHistory() {
  const isOpen = Boolean(pinned) && sheet.matches;
  if (goingBack || isOpen === Boolean(history.state?.sheet)) return;
  if (isOpen) {
    history.scrollRestoration = "manual";
    history.pushState({ sheet: true }, "");
    history.scrollRestoration = "auto";
  } else {
    goingBack = true;
    history.back();
  }
}

addEventListener("popstate", () => {
  setTimeout(() => (history.scrollRestoration = "auto"));
  if (goingBack) {
    goingBack = false;
    syncHistory();
  } else if (pinned) {
    shown.focus({ preventScroll: true });
    pin(null);
  }
});

for (const cite of document.querySelectorAll(".cite")) {
  cite.addEventListener("mouseenter", () => {
    if (sheet.matches) return;
    // The pointer may only be passing on its way to the pinned card.
    if (pinned) showSoon(cite);
    else show(cite);
  });
  cite.addEventListener("focus", () => sheet.matches || show(cite));
  cite.addEventListener("mouseleave", () => showSoon(pinned));
  cite.addEventListener("blur", () => showSoon(pinned));
  cite.addEventListener("click", (event) => {
    event.preventDefault();
    pin(pinned === cite ? null : cite);
  });
}
card.addEventListener("mouseenter", () => clearTimeout(timer));
card.addEventListener("mouseleave", () => showSoon(pinned));
card.addEventListener("focusin", () => {
  pinned = shown;
  show(shown);
});
card.addEventListener("toggle", () => (sheet.matches ? raiseAboveSheet() : place()), true);
card.querySelector("button").addEventListener("click", dismiss);
document.addEventListener("click", (event) => event.target.closest(".cite, #card") || pin(null));
addEventListener("keydown", (event) => event.key === "Escape" && dismiss());
addEventListener("resize", place);

// The card is the page's last node, so a Tab out of it would go to the top or the bottom.
card.addEventListener("keydown", (event) => {
  if (event.key !== "Tab") return;
  const stops = [...card.querySelectorAll("a, button, summary, [tabindex]")].filter(
    (stop) => stop.matches("summary") || !stop.closest("details:not([open])"),
  );
  const edges = event.shiftKey ? [card, stops[0]] : [stops.at(-1)];
  if (!edges.includes(document.activeElement)) return;
  event.preventDefault();
  dismiss();
});

// The rest of the page

for (const button of document.querySelectorAll(".code button")) {
  const code = button.closest(".code").querySelector("code");
  const label = button.textContent;
  button.hidden = false;
  button.addEventListener("click", async () => {
    try {
      await navigator.clipboard.writeText(code.textContent);
    } catch {
      // A page served without https has no clipboard; the reader's own Copy then takes the code.
      return getSelection().selectAllChildren(code);
    }
    button.textContent = `${label} ✓`;
    setTimeout(() => (button.textContent = label), 1500);
  });
}

const unfold = (open) => document.querySelectorAll("main details").forEach((d) => (d.open = open));
addEventListener("beforeprint", () => unfold(true));
addEventListener("afterprint", () => unfold(false));
unfold(/^#(quote|reasoning)-/.test(location.hash));
document.body.classList.add("scripted");
