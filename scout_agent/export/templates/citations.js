// Without this script a mark is a link to its quote or its premises below the report; with it,
// they come to the mark. The card holds copies of the page's own nodes, so no text is parsed.
const card = document.getElementById("card");
const sheet = matchMedia("(max-width: 40rem), (pointer: coarse) and (max-height: 30rem)");
const GAP = 12;
const HOVER_MS = 250;
let shown = null; // the mark whose card is open
let pinned = null; // the mark that the card returns to when the pointer leaves another
let timer = 0;
let awaited; // what the timer will show: a mark, or null for no card; undefined if it is idle
let distance = Infinity; // from the pointer to the card
let goingBack = false;

// What the card holds

const templateOf = (cite) => document.getElementById(cite.id.replace("mark", "card"));

function fill(cite) {
  const content = templateOf(cite).content.cloneNode(true);
  for (const slot of content.querySelectorAll("[data-copy]")) {
    const twin = document.getElementById(slot.dataset.copy).cloneNode(true);
    for (const node of [twin, ...twin.querySelectorAll("[id]")]) node.removeAttribute("id");
    slot.replaceWith(twin);
  }
  card.querySelector(".bar span").replaceChildren(content.querySelector(".verdict"));
  card.querySelector(".evidence").replaceChildren(content);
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
  stay();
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
  awaited = cite;
  timer = setTimeout(() => show(cite), HOVER_MS);
}

function stay() {
  clearTimeout(timer);
  awaited = undefined;
}

// However slowly the pointer travels, and over whatever marks, the card waits while it nears.
addEventListener("mousemove", ({ clientX: x, clientY: y }) => {
  const { left, right, top, bottom } = card.getBoundingClientRect();
  const now = Math.hypot(Math.max(left - x, 0, x - right), Math.max(top - y, 0, y - bottom));
  if (awaited !== undefined && now < distance) showSoon(awaited);
  distance = now;
});

// An open sheet has an entry in the history, so that Back closes it and stays in the report.
function syncHistory() {
  const isOpen = Boolean(pinned) && sheet.matches;
  if (goingBack) return;
  if (isOpen && history.state?.sheet) {
    history.replaceState({ sheet: pinned.id }, "");
  } else if (isOpen) {
    history.scrollRestoration = "manual";
    history.pushState({ sheet: pinned.id }, "");
    history.scrollRestoration = "auto";
  } else if (history.state?.sheet) {
    goingBack = true;
    history.back();
  }
}

addEventListener("popstate", () => {
  setTimeout(() => (history.scrollRestoration = "auto"));
  if (goingBack) {
    goingBack = false;
    syncHistory();
  } else if (history.state?.sheet) {
    pin(document.getElementById(history.state.sheet));
  } else if (pinned) {
    shown.focus({ preventScroll: true });
    pin(null);
  }
});

// A browser that loads the page afresh, after a source or a reload, forgets the card and the focus.
addEventListener("click", ({ target }) => {
  const link = target.closest("a[href^=http]");
  if (!link) return;
  const left = { id: card.contains(link) ? shown.id : link.id, y: scrollY };
  history.replaceState({ ...history.state, left }, "");
});

addEventListener("pageshow", () => {
  const { left, ...state } = history.state ?? {};
  const place = document.getElementById(left?.id ?? state.sheet);
  if (left) {
    history.replaceState(state, "");
    scrollTo(0, left.y);
  }
  if (place?.matches(".cite")) pin(place);
  if (!state.sheet) place?.focus({ preventScroll: true });
});

for (const cite of [...document.querySelectorAll(".cite")].filter(templateOf)) {
  cite.addEventListener("mouseenter", () => {
    if (sheet.matches) return;
    // The pointer may only be passing on its way to the open card.
    if (shown && shown !== cite) showSoon(cite);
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
card.addEventListener("mouseenter", stay);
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
    (stop) => stop.checkVisibility(),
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

const unfold = (open) => document.querySelectorAll(".quotes").forEach((d) => (d.open = open));
addEventListener("beforeprint", () => unfold(true));
addEventListener("afterprint", () => unfold(false));
unfold(/^#quote-/.test(location.hash));
document.body.classList.add("scripted");
