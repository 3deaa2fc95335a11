// A shortcut works the control whose `data-key` names it, so none does what the page cannot.

const SETTING = "assay.keys";
const help = /** @type {HTMLDialogElement} */ (document.getElementById("help"));
const switcher = /** @type {HTMLInputElement} */ (document.getElementById("use-keys"));
let isLeaving = false;

/** @param {EventTarget | null} target */
function takesText(target) {
  const fields = "textarea, select, input:not([type=checkbox], [type=radio])";
  return target instanceof HTMLElement && target.matches(fields);
}

/**
 * Whether a key press is meant as a shortcut.
 * @param {KeyboardEvent} event
 */
export function isShortcut(event) {
  const isPlain = !(event.ctrlKey || event.metaKey || event.altKey || event.isComposing);
  return isPlain && switcher.checked && !help.open && !takesText(event.target);
}

function showKeys() {
  document.documentElement.classList.toggle("keys-off", !switcher.checked);
  for (const control of document.querySelectorAll("[data-key]")) {
    const key = control.getAttribute("data-key") ?? "";
    if (switcher.checked) control.setAttribute("aria-keyshortcuts", key);
    else control.removeAttribute("aria-keyshortcuts");
  }
}

document.addEventListener("keydown", (event) => {
  const target = event.target;
  if (target instanceof HTMLElement && takesText(target) && !event.isComposing) {
    if (event.key === "Escape") target.blur();
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey) && target.dataset.submit) {
      document.getElementById(target.dataset.submit)?.click();
    }
  }
  // A key that is held down would go on to decide cases that nobody has read.
  if (event.repeat || !isShortcut(event)) return;
  const key = CSS.escape(event.key.toLowerCase());
  const control = document.querySelector(`[data-key="${key}"]:not([hidden], :disabled)`);
  if (!(control instanceof HTMLElement)) return;
  event.preventDefault();
  // A button may be far down the page, and pressing it needs no focus.
  if (!control.matches("button, a")) control.focus();
  if (!takesText(control)) control.click();
});

// A second press would be refused as a conflict with the first.
document.addEventListener("submit", (event) => {
  const form = /** @type {HTMLFormElement} */ (event.target);
  const method = event.submitter?.getAttribute("formmethod");
  if ((method ?? form.method) !== "post") return;
  if (isLeaving) event.preventDefault();
  isLeaving = true;
  // The moderator may have stopped the request.
  setTimeout(() => (isLeaving = false), 5000);
});
window.addEventListener("pageshow", () => (isLeaving = false));

document.getElementById("show-help")?.addEventListener("click", () => help.showModal());
switcher.addEventListener("change", () => {
  showKeys();
  localStorage.setItem(SETTING, switcher.checked ? "on" : "off");
});
switcher.checked = localStorage.getItem(SETTING) !== "off";
showKeys();
