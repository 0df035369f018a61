// Quoted passages, the inbox's count, and a release's time.

/** Without regard to white space, which rendering changes. */
function highlightQuotes(prose, quotes) {
  const walker = document.createTreeWalker(prose, NodeFilter.SHOW_TEXT);
  const places = [];
  let text = "";
  while (walker.nextNode()) {
    for (const { 0: unit, index } of walker.currentNode.data.matchAll(/\S/g)) {
      places.push([walker.currentNode, index]);
      text += unit;
    }
  }
  const highlight = new window.Highlight();
  for (const quote of quotes.map((link) => link.textContent.replace(/\s/g, ""))) {
    const start = text.indexOf(quote);
    if (start < 0 || quote === "") continue;
    const range = document.createRange();
    const [last, index] = places[start + quote.length - 1];
    range.setStart(...places[start]);
    range.setEnd(last, index + 1);
    highlight.add(range);
  }
  window.CSS.highlights.set("quoted", highlight);
}

const prose = document.querySelector("article > .prose");
const quotes = [...document.querySelectorAll(".discussion [data-quote]")];
if (prose && quotes.length > 0 && window.Highlight) highlightQuotes(prose, quotes);

const quoteField = document.querySelector(".discussion [data-selection]");
document.addEventListener("selectionchange", () => {
  const selection = document.getSelection();
  if (quoteField && !selection.isCollapsed && prose?.contains(selection.anchorNode)) {
    quoteField.value = selection.toString().replace(/\s+/g, " ").trim().slice(0, 1000);
  }
});

async function showUnread(link) {
  const response = await fetch("/_inbox/count").catch(() => null);
  const count = response?.ok ? Number(await response.text()) : 0;
  if (count > 0) link.append(Object.assign(document.createElement("span"), { className: "badge ai", textContent: count }));
}
document.querySelectorAll(".top [data-inbox]").forEach(showUnread);

for (const zone of document.querySelectorAll("form [data-zone]")) {
  const { at, utc } = zone.closest("form").elements;
  zone.textContent = "(your time)";
  at.form.addEventListener("submit", () => (utc.value = new Date(at.value).toISOString()));
}
