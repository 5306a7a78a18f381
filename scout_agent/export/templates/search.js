// Keeps the reports that hold every word and "quoted phrase", and marks them in a line of each.
const box = document.querySelector("input");
const LETTER = "[\\p{L}\\p{M}\\p{N}]";
const ACCENTS = "[\\u0300-\\u036f\\u064b-\\u065f]";
// These scripts put no space between words, and Arabic joins "and", "the" and the like to them.
const UNSPACED = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Hangul}\p{sc=Thai}]/u;
const PREFIXES = "(?:[وف]?(?:[بك]?ال|لل|[بلك])?)";
const REACH = 90; // characters before the first match

const reports = [...document.querySelectorAll(".reports li")].map((item) => ({
  item,
  lines: [...item.dataset.text.split("\n"), item.querySelector("strong").textContent].map((line) =>
    line.normalize("NFD"),
  ),
}));

function sourceOf(phrase) {
  const signs = [...phrase.normalize("NFD").replace(new RegExp(ACCENTS, "gu"), "")];
  const escaped = signs.map((sign) => (/\s/.test(sign) ? "\\s+" : `\\u{${sign.codePointAt(0).toString(16)}}`));
  const words = escaped.map((sign) => `${sign}${ACCENTS}*`).join("");
  return UNSPACED.test(phrase) ? words : `(?<!${LETTER})${PREFIXES}${words}(?!${LETTER})`;
}

function marked(line, pattern) {
  const start = line.lastIndexOf(" ", line.search(pattern) - REACH) + 1;
  const pieces = `${start > 1 ? "… " : ""}${line.slice(start)}`.split(pattern);
  const mark = (textContent) => Object.assign(document.createElement("mark"), { textContent });
  return pieces.map((piece) => piece.normalize()).map((piece, n) => (n % 2 ? mark(piece) : piece));
}

function search() {
  const typed = [...box.value.matchAll(/["“„]([^"“”]*)["”“]?|[^\s"“”]+/g)];
  const phrases = typed.map(([word, phrase]) => (phrase ?? word).replaceAll("`", "").trim());
  const sources = phrases.filter(Boolean).map((phrase) => sourceOf(phrase.replace(/\s+/g, " ")));
  const patterns = sources.map((source) => new RegExp(source, "iu"));
  const matched = (line) => patterns.reduce((sum, own) => sum + (line.match(own)?.[0].length ?? 0), 0);
  for (const { item, lines } of reports) {
    item.hidden = !patterns.every((pattern) => lines.some((line) => pattern.test(line)));
    const best = lines.reduce((a, b) => (matched(b) > matched(a) ? b : a));
    const shown = patterns.length ? marked(best, new RegExp(`(${sources.join("|")})`, "iu")) : [];
    item.querySelector(".place").replaceChildren(...shown);
  }
  const found = reports.filter(({ item }) => !item.hidden).length;
  document.getElementById("found").textContent = patterns.length ? `${found} found of ` : "";
}

box.hidden = false;
box.addEventListener("input", search);
addEventListener("pageshow", search);
