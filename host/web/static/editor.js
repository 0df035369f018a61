// The editor's preview, lease and uploads.

const PREVIEW_DELAY = 250;
const HANDOVER_DELAY = 1000;

/** An outage is an answer like any other, since the person goes on typing through it. */
function post(url, body) {
  return fetch(url, { method: "POST", body }).catch(() => new Response("The wiki could not be reached.", { status: 503 }));
}

function send(url, fields) {
  return post(url, new URLSearchParams(fields));
}

function startPreview(form) {
  const preview = form.querySelector("[data-preview]");
  let timer;
  let latest = 0;
  const refresh = async () => {
    const turn = ++latest;
    const fields = ["locale", "path", "title", "content"].map((name) => [name, form.elements[name].value]);
    const response = await send("/_preview", fields);
    const html = await response.text();
    // The server has sanitised it, as it does every page.
    if (response.ok && turn === latest) preview.innerHTML = html;
  };
  form.addEventListener("input", () => {
    clearTimeout(timer);
    timer = setTimeout(refresh, PREVIEW_DELAY);
  });
  const { content } = form.elements;
  content.addEventListener("scroll", () => {
    const share = content.scrollTop / (content.scrollHeight - content.clientHeight);
    preview.scrollTop = share * (preview.scrollHeight - preview.clientHeight);
  });
  refresh();
}

function keepLease({ lease, leaseSeconds }) {
  const renew = () => send(lease, {});
  setInterval(renew, (leaseSeconds * 1000) / 3);
  // After a reload or a conflict, the editor before this one ends the lease as it goes.
  window.addEventListener("pageshow", () => setTimeout(renew, HANDOVER_DELAY));
  window.addEventListener("pagehide", () => navigator.sendBeacon(lease, new URLSearchParams({ end: "yes" })));
}

function takeUploads(form, picker) {
  const { content, locale, path } = form.elements;
  const problem = form.querySelector("[data-problem]");
  const upload = async (file, name) => {
    const body = new FormData();
    body.append("path", path.value);
    body.append("locale", locale.value);
    body.append("file", file, name);
    const response = await post("/_upload", body);
    const answer = await response.text();
    problem.hidden = response.ok;
    problem.textContent = response.ok ? "" : `${name}: ${answer}`;
    if (response.ok) {
      content.setRangeText(`${answer}\n`, content.selectionStart, content.selectionEnd, "end");
      content.dispatchEvent(new Event("input", { bubbles: true }));
    }
  };
  const take = (event, files, nameOf = (file) => file.name) => {
    if (files.length > 0) event.preventDefault();
    for (const file of files) upload(file, nameOf(file));
  };
  picker.addEventListener("change", (event) => {
    take(event, picker.files);
    // Or choosing the same file again would be no change.
    picker.value = "";
  });
  content.addEventListener("drop", (event) => take(event, event.dataTransfer.files));
  // Every pasted screenshot has the same name.
  content.addEventListener("paste", (event) => take(event, event.clipboardData.files, (file) => `${Date.now()}-${file.name}`));
}

function guardUnsaved(form) {
  let isUnsaved = "unsaved" in form.dataset;
  form.addEventListener("input", () => (isUnsaved = true));
  form.addEventListener("submit", () => (isUnsaved = false));
  window.addEventListener("beforeunload", (event) => {
    if (isUnsaved) event.preventDefault();
  });
  form.addEventListener("keydown", (event) => {
    if ((event.ctrlKey || event.metaKey) && event.key === "s") {
      event.preventDefault();
      form.requestSubmit();
    }
  });
}

for (const form of document.querySelectorAll("[data-editor]")) {
  startPreview(form);
  guardUnsaved(form);
  const refusal = form.querySelector("[data-refusal]");
  const field = refusal && fieldMeant(form, refusal.textContent);
  if (field) {
    refusal.remove();
    showRefusal(form, refusal.textContent, field);
  }
  if (form.dataset.lease) keepLease(form.dataset);
  form.querySelectorAll("[data-upload]").forEach((picker) => takeUploads(form, picker));
}
