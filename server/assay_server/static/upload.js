// Sends a bundle's zip to the API as it is: a form's body is limited to far less.

const form = /** @type {HTMLFormElement} */ (document.getElementById("upload"));
const button = /** @type {HTMLButtonElement} */ (form.querySelector("button"));
const news = /** @type {HTMLElement} */ (form.querySelector("[role=status]"));

form.addEventListener("submit", async (event) => {
  event.preventDefault();
  const fields = new FormData(form);
  button.disabled = true;
  news.textContent = "Sending and checking it…";
  try {
    const response = await fetch("/v1/models", {
      method: "POST",
      headers: { "Content-Type": "application/zip", "X-CSRF-Token": String(fields.get("csrf")) },
      body: fields.get("zip"),
    });
    if (response.ok) {
      location.assign("/models");
      return;
    }
    const { detail } = await response.json();
    news.textContent = `Not registered: ${detail.replace(/^body: /, "")}.`;
  } catch {
    news.textContent = "Not registered: the connection failed, or a proxy limits a body's size.";
  }
  button.disabled = false;
});
button.disabled = false;
