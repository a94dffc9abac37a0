// Keeps a page of the console up to date without losing the reader's place. The
// server renders everything: this only fetches the page again, and replaces those
// regions, marked data-live, that have changed.

/** What the server last sent for each region, by its id. */
const rendered = new Map(regions(document).map((region) => [region.id, region.innerHTML]));
/** Counts loads, so that a slow one cannot undo a later one. */
let latest = 0;
let refreshTimer = 0;
let noticeTimer = 0;

/** @param {Document} page */
function regions(page) {
  return [...page.querySelectorAll("[data-live]")];
}

/**
 * Reports whether the reader has typed, ticked or selected something in a region.
 * @param {Element} region
 */
function inUse(region) {
  const selection = getSelection();
  if (selection && !selection.isCollapsed && region.contains(selection.anchorNode)) return true;
  return [...region.querySelectorAll("input, textarea, select")].some((field) => {
    if (field instanceof HTMLSelectElement) return field === document.activeElement || field.selectedIndex > 0;
    if (field instanceof HTMLInputElement && field.type === "checkbox") return field.checked;
    const text = /** @type {HTMLInputElement | HTMLTextAreaElement} */ (field);
    return text === document.activeElement || text.value !== text.defaultValue;
  });
}

/**
 * Gives a region new content, and keeps the focus and what is unfolded.
 * @param {Element} region
 * @param {Element} fresh
 */
function replace(region, fresh) {
  rendered.set(region.id, fresh.innerHTML);
  for (const fold of fresh.querySelectorAll("details")) {
    const old = document.getElementById(fold.id);
    if (old instanceof HTMLDetailsElement) fold.open = old.open;
  }
  const focusable = "a, button, input, select, textarea, summary, [tabindex]";
  const focused = document.activeElement;
  const place = focused ? [...region.querySelectorAll(focusable)].indexOf(focused) : -1;
  const { scrollLeft, scrollTop } = region;
  region.replaceChildren(...fresh.childNodes);
  region.scrollTo(scrollLeft, scrollTop);
  if (!focused || place < 0) return;
  // A button that has gone leaves the focus to no other, which a second press would set off.
  const heir = focused.id || focused.matches("button") ? document.getElementById(focused.id) : region.querySelectorAll(focusable)[place];
  if (heir instanceof HTMLElement || heir instanceof SVGElement) heir.focus({ preventScroll: true });
}

/** Scrolls the diagram, and not the page, to the selected activity. */
function reveal() {
  const canvas = document.getElementById("canvas");
  const shape = canvas?.querySelector(".selected")?.getBoundingClientRect();
  if (!canvas || !shape) return;
  const view = canvas.getBoundingClientRect();
  const bottom = Math.max(Math.min(view.bottom, innerHeight), view.top + 200);
  if (shape.top < view.top || shape.top + 60 > bottom) canvas.scrollTop += shape.top - (2 * view.top + bottom) / 3;
  if (shape.left < view.left || shape.left + 120 > view.right) canvas.scrollLeft += shape.left - view.left - view.width / 3;
}

/** Takes away a notice of success, after long enough to read it. */
function fadeNotice() {
  clearTimeout(noticeTimer);
  const notice = document.querySelector("#notice .done");
  noticeTimer = setTimeout(() => notice?.remove(), 8000);
}

/**
 * @param {Document} page
 * @param {boolean} asked whether the reader asked for it, and so is done with any form
 */
function show(page, asked) {
  const selected = () => document.querySelector("#canvas .selected")?.id;
  const before = selected();
  for (const fresh of regions(page)) {
    const region = document.getElementById(fresh.id);
    if (region && (asked || (fresh.innerHTML !== rendered.get(fresh.id) && !inUse(region)))) replace(region, fresh);
  }
  document.body.dataset.refresh = page.body.dataset.refresh;
  if (selected() !== before) reveal();
}

/**
 * Loads a page into this one, or goes there if it is another.
 * @param {string} url
 * @param {RequestInit} [request] left out for a refresh
 */
async function load(url, request) {
  const turn = ++latest;
  clearTimeout(refreshTimer);
  const response = await fetch(url, request ?? { headers: { "Tutti-Refresh": "1" } }).catch(() => undefined);
  const html = await response?.text().catch(() => undefined);
  if (turn !== latest) return;
  document.getElementById("offline")?.toggleAttribute("hidden", html !== undefined && (response?.ok || request !== undefined));
  if (response && html !== undefined) {
    const page = new DOMParser().parseFromString(html, "text/html");
    if (response.status === 401) return location.reload();
    if (response.ok && new URL(response.url).pathname !== location.pathname) return location.assign(response.url);
    if (response.ok) show(page, request !== undefined);
    if (response.ok && request) history.replaceState(null, "", response.url);
    if (request) {
      document.getElementById("notice")?.replaceChildren(...(page.getElementById("notice")?.childNodes ?? [html]));
      fadeNotice();
    }
  }
  scheduleRefresh();
}

function scheduleRefresh() {
  const interval = Number(document.body.dataset.refresh);
  if (interval > 0) refreshTimer = setTimeout(() => (document.hidden ? scheduleRefresh() : load(location.href)), interval);
}

document.addEventListener("submit", async (event) => {
  const form = /** @type {HTMLFormElement} */ (event.target);
  const question = event.submitter?.dataset.confirm;
  if (form.matches("[data-leaves], [role=search]")) return;
  event.preventDefault();
  if (form.ariaBusy || (question && !confirm(question))) return;
  const fields = new URLSearchParams([...new FormData(form, event.submitter)].map(([name, value]) => [name, String(value)]));
  form.ariaBusy = "true";
  await (form.method === "post" ? load(form.action, { method: "POST", body: fields }) : load(`${form.action}?${fields}`, {}));
  form.ariaBusy = null;
});

// A link to another state of the same page, such as another activity, keeps the place.
document.addEventListener("click", (event) => {
  const link = event.target instanceof Element ? event.target.closest("[data-live] a:not([data-leaves], .pager a), #timeline a") : null;
  const url = new URL(link?.getAttribute("href") ?? "", location.href);
  if (!link || url.pathname !== location.pathname || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  void load(url.href, {});
});

document.addEventListener("keydown", (event) => {
  const typing = event.target instanceof Element && event.target.matches("input, textarea, select");
  const target = document.querySelector(`[aria-keyshortcuts="${CSS.escape(event.key)}"]`);
  if (!(target instanceof HTMLElement) || event.ctrlKey || event.metaKey || event.altKey || (typing && event.key.length === 1)) return;
  event.preventDefault();
  target.focus({ preventScroll: true });
  target.click();
});

reveal();
fadeNotice();
scheduleRefresh();
