// Shortcuts, menus, local times, and refusals shown in place. Every form works without them.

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

/** The server names no field, so this goes by the value or the name that its message has. */
function fieldMeant(form, message) {
  const fields = [...form.querySelectorAll("input:not([type=hidden], [type=checkbox], [type=radio], [type=password], [type=file], [hidden])")];
  const words = message.toLowerCase().split(/[\s"'`,]+/).map((word) => word.replace(/[.:]$/, ""));
  const has = (text) => text !== "" && words.includes(text.trim().toLowerCase());
  const holding = (test) => fields.find(({ value }) => value.split(",").some(test));
  const isQuoted = (text) => message.includes(`"${text.trim()}"`) && text !== "";
  return holding(isQuoted) ?? fields.find(({ name }) => has(name.replace(/^config\./, ""))) ?? holding(has);
}

function showRefusal(form, message, field) {
  const note = Object.assign(document.createElement("p"), { id: "Refusal", className: "refusal", role: "alert", textContent: message });
  const row = field?.closest("form .filters") ?? field?.closest("label");
  if (row && !form.matches(".filters")) row.after(note);
  else form.append(note);
  if (field) {
    field.ariaInvalid = true;
    field.setAttribute("aria-describedby", note.id);
    field.closest("details")?.setAttribute("open", "");
    field.focus();
  }
  note.scrollIntoView({ block: "nearest" });
}

function clearRefusal() {
  document.getElementById("Refusal")?.remove();
  for (const field of document.querySelectorAll("[aria-invalid]")) {
    field.removeAttribute("aria-invalid");
    field.removeAttribute("aria-describedby");
  }
}

// A form with `data-field` is sent from here, so that a refusal leaves all that was typed in place.
// The attribute names the field to mark when the message points at none.
document.addEventListener("submit", async (event) => {
  const form = event.target;
  if (!form.hasAttribute("data-field")) return;
  event.preventDefault();
  if (form.ariaBusy) return;
  form.ariaBusy = true;
  clearRefusal();
  const fields = new FormData(form, event.submitter);
  const body = form.enctype === "multipart/form-data" ? fields : new URLSearchParams(fields);
  try {
    // A button named `action` hides the property.
    const response = await fetch(form.getAttribute("action") ?? window.location.pathname, { method: "POST", body });
    if (response.redirected) return window.location.assign(response.url);
    const main = new DOMParser().parseFromString(await response.text(), "text/html").querySelector("main");
    if (response.ok) {
      document.querySelector("main").replaceWith(main);
      addCopyButtons();
      main.focus();
      window.scrollTo(0, 0);
    } else {
      const message = main?.querySelector("[role=alert]")?.textContent ?? `The server answered ${response.status}.`;
      showRefusal(form, message, fieldMeant(form, message) ?? form.elements.namedItem(form.dataset.field));
    }
  } catch {
    showRefusal(form, "The wiki could not be reached. Try again.");
  } finally {
    form.ariaBusy = null;
  }
});
