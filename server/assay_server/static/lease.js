// Holds the open case, and says who holds it.

// A moderator holds one case, so of their tabs only the one last looked at may renew.
const LATEST = "assay.lease";
// Time enough to read up on a claim elsewhere, though not to keep a case overnight.
const IDLE_MS = 30 * 60 * 1000;

const badge = /** @type {HTMLElement} */ (document.getElementById("lease"));
const address = badge.dataset.address;
const csrf = /** @type {HTMLInputElement} */ (document.querySelector("input[name=csrf]")).value;
const next = document.getElementById("next");
let usedAt = Date.now();

/**
 * @param {string} text
 * @param {boolean} isMine
 */
function say(text, isMine) {
  if (badge.textContent !== text) badge.textContent = text;
  badge.className = `badge ${isMine ? "success" : "warning"}`;
  badge.hidden = false;
  if (next) next.hidden = isMine;
  if (isMine) document.getElementById("take")?.remove();
}

/** @param {string} lease */
async function renew(lease) {
  try {
    const response = await fetch(lease, { method: "PUT", headers: { "X-CSRF-Token": csrf } });
    const answer = await response.json();
    if (response.ok) say("You hold this case", true);
    else if (response.status === 401) say("Your session has ended. Log in again", false);
    else say(answer.detail, false);
  } catch {
    say("The server cannot be reached, so others may take this case", false);
  }
}

/** @param {string} lease */
function claim(lease) {
  if (document.hidden) return;
  usedAt = Date.now();
  localStorage.setItem(LATEST, lease);
  void renew(lease);
}

if (address) {
  const isActive = () => localStorage.getItem(LATEST) === address && Date.now() - usedAt < IDLE_MS;
  // Five tries to a lease, since browsers slow the timers of hidden tabs.
  const period = (Number(badge.dataset.seconds) * 1000) / 5;
  setInterval(() => {
    if (isActive()) void renew(address);
    else say("Not held while you are away", false);
  }, period);
  for (const type of ["keydown", "pointerdown", "wheel"]) {
    const use = () => (isActive() ? (usedAt = Date.now()) : claim(address));
    document.addEventListener(type, use, { passive: true });
  }
  document.addEventListener("visibilitychange", () => claim(address));
  claim(address);
}
