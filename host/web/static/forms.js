// Refusals shown at their fields.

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

/** Going to a fragment of the same page loads nothing. */
function goTo(url) {
  const isHere = url.includes("#") && url.split("#")[0] === window.location.href.split("#")[0];
  window.location.assign(url);
  if (isHere) window.location.reload();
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
    if (response.redirected) return goTo(response.url + (form.closest("#Discussion") ? "#Discussion" : ""));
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
