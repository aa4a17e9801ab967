// Loads the regions of a page, keeps them current, and carries out its buttons.
const POLL_MILLISECONDS = 1000;

/** A request's response. It throws an Error with a message for the user, and the wrong field. */
async function ask(address, options) {
  const response = await fetch(address, options).catch(() => {
    throw new Error("The server does not answer.");
  });
  if (response.ok) return response;
  if (response.status === 401) location.assign(`/login?next=${location.pathname}`);
  const { error } = await response.json().catch(() => ({}));
  const message = error?.message ?? `The server answered with HTTP ${response.status}.`;
  throw Object.assign(new Error(message), { field: error?.field, status: response.status });
}

function sayTrouble(message) {
  Object.assign(document.getElementById("trouble"), { textContent: message, hidden: !message });
}

/** Makes one element's children like another's, in place, so that focus, zoom and scroll stay. */
function patch(old, fresh) {
  const wanted = [...fresh.childNodes];
  wanted.forEach((node, position) => {
    const there = old.childNodes[position];
    const match = node.id ? [...old.children].find((child) => child.id === node.id) : there;
    if (match?.nodeName !== node.nodeName || match.id !== node.id) {
      old.insertBefore(node, there ?? null);
      return;
    }
    while (old.childNodes[position] !== match) old.childNodes[position].remove();
    if (node.nodeType !== Node.ELEMENT_NODE) {
      if (match.data !== node.data) match.data = node.data;
    } else if (!(node.hasAttribute("data-keep") && match.hasAttribute("data-keep"))) {
      for (const name of match.getAttributeNames()) {
        if (!node.hasAttribute(name)) match.removeAttribute(name);
      }
      for (const { name, value } of node.attributes) {
        if (match.getAttribute(name) !== value) match.setAttribute(name, value);
      }
      patch(match, node);
    }
  });
  while (old.childNodes[wanted.length]) old.lastChild.remove();
}

async function refresh(region) {
  const started = performance.now();
  const isFirst = region.hasAttribute("aria-busy");
  try {
    const text = await (await ask(region.dataset.source)).text();
    const page = new DOMParser().parseFromString(text, "text/html");
    patch(region, page.getElementById(region.id) ?? page.body);
    region.removeAttribute("aria-busy");
    if (region.failed) sayTrouble("");
    region.failed = false;
    window.drawFigures?.(region);
    const linked = document.getElementById(location.hash.slice(1));
    if (isFirst && region.contains(linked)) linked.scrollIntoView();
    watch(region);
  } catch (error) {
    if (error.status < 500 && error.status !== 409) {
      const notice = Object.assign(document.createElement("p"), { className: "notice bad" });
      notice.textContent = error.message;
      region.removeAttribute("aria-busy");
      return region.replaceChildren(notice);
    }
    region.failed = true;
    sayTrouble(`${error.message} Trying again…`);
  }
  // A region that is slow to make is asked for less often.
  if (region.failed || region.querySelector("[data-live]")) {
    later(region, POLL_MILLISECONDS + Math.min(3 * (performance.now() - started), 10_000));
  }
}

function later(region, milliseconds) {
  setTimeout(() => {
    if (document.hidden) later(region, POLL_MILLISECONDS);
    else if (region.isConnected) refresh(region);
  }, milliseconds);
}

function watch(root) {
  for (const region of root.querySelectorAll("[data-source]")) {
    if (region.watched) continue;
    region.watched = true;
    if (region.hasAttribute("aria-busy")) refresh(region);
    else if (region.querySelector("[data-live]")) later(region, POLL_MILLISECONDS);
  }
}

/** Submits a job and opens its page, where a quick one has already ended. */
async function submitJob(route, body) {
  const job = await (await ask(`${route}?wait=0.5`, { method: "POST", body })).json();
  location.assign(`/jobs/${job.id}`);
}

document.addEventListener("click", async ({ target }) => {
  const button = target.closest("[data-post], [data-delete]");
  if (!button) return;
  const { post, body, delete: doomed, confirm: question } = button.dataset;
  if (question && !confirm(question)) return;
  button.disabled = true;
  try {
    if (body) return await submitJob(post, body);
    await ask(post ?? doomed, { method: post ? "POST" : "DELETE" });
    if (post) location.reload();
    else location.assign("/");
  } catch (error) {
    sayTrouble(error.message);
  } finally {
    button.disabled = false;
  }
});

// A download that the server refuses would fail with no reason shown, so these are tried first.
for (const link of document.querySelectorAll("[data-may-fail]")) {
  link.addEventListener("click", async (event) => {
    event.preventDefault();
    try {
      const href = URL.createObjectURL(await (await ask(link.href)).blob());
      Object.assign(document.createElement("a"), { href, download: link.download }).click();
      sayTrouble("");
    } catch (error) {
      sayTrouble(error.message);
    }
  });
}

watch(document);
