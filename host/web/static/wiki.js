// Shortcuts, menus and local times. Every form works without them.

const isTyping = (event) => event.target.closest("input, textarea, select");

document.addEventListener("keydown", (event) => {
  const isPlain = !isTyping(event) && !event.ctrlKey && !event.metaKey && !event.altKey;
  if ((isPlain && event.key === "/") || ((event.ctrlKey || event.metaKey) && event.key === "k")) {
    event.preventDefault();
    document.querySelector("[data-search]")?.focus();
  } else if (isPlain && event.key === "e") {
    document.querySelector("[data-edit]")?.click();
  } else if (event.key === "Escape") {
    const menu = document.querySelector(".dropdown[open]");
    menu?.removeAttribute("open");
    menu?.querySelector("summary").focus();
    document.querySelector(".menu-open [data-menu]")?.click();
  }
});

document.addEventListener("click", (event) => {
  for (const menu of document.querySelectorAll(".dropdown[open]")) {
    menu.open = menu.contains(event.target);
  }
  const button = event.target.closest("button");
  if (button?.dataset.confirm && !window.confirm(button.dataset.confirm)) {
    event.preventDefault();
  } else if (button?.hasAttribute("data-back")) {
    window.history.back();
  } else if (button?.hasAttribute("data-menu")) {
    button.ariaExpanded = document.body.classList.toggle("menu-open");
  }
});

const ONE_YEAR = 365 * 24 * 60 * 60 * 1000;
for (const time of document.querySelectorAll("time[datetime]:not(.prose *)")) {
  const moment = new Date(time.dateTime);
  const timeStyle = Math.abs(Date.now() - moment) < ONE_YEAR / 12 ? "short" : undefined;
  time.textContent = moment.toLocaleString(undefined, { dateStyle: "medium", timeStyle });
}

function addCopyButton(block) {
  const button = Object.assign(document.createElement("button"), { type: "button", textContent: "Copy" });
  const holder = Object.assign(document.createElement("div"), { className: "copyable" });
  button.addEventListener("click", async () => {
    await navigator.clipboard.writeText(block.textContent);
    button.textContent = "Copied";
  });
  block.replaceWith(holder);
  holder.append(block, button);
}

function addCopyButtons() {
  if (navigator.clipboard) document.querySelectorAll("[data-copy], article pre").forEach(addCopyButton);
}
addCopyButtons();

for (const heading of document.querySelectorAll("article .prose :is(h1, h2, h3, h4, h5, h6)[id]")) {
  const link = Object.assign(document.createElement("a"), { className: "anchor", href: `#${heading.id}` });
  link.ariaLabel = "Link to this section";
  heading.append(link);
}

const sidebar = document.querySelector(".sidebar");
const current = sidebar?.querySelector("[aria-current]");
if (current && current.offsetTop > sidebar.clientHeight * 0.8) {
  sidebar.scrollTop = current.offsetTop - sidebar.clientHeight / 2;
}

const outline = [...document.querySelectorAll(".outline a")];
const headings = outline.map((link) => document.getElementById(link.getAttribute("href").slice(1)));
document.addEventListener("scroll", () => {
  const reached = headings.findLastIndex((heading) => heading?.getBoundingClientRect().top < window.innerHeight / 5);
  outline.forEach((link, at) => (link.ariaCurrent = at === reached ? "location" : null));
});
