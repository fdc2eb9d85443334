// `embercore watch` adds this to its pages. It follows the preview as it changes, and keeps the reader's place.
(() => {
  let version = document.currentScript.dataset.version;
  document.currentScript.remove();
  const key = `embercore place ${location.pathname}`;
  const badgeOf = (page) => page.querySelector("header.top .live");
  const isIndex = ["/", "/index.html"].includes(location.pathname);
  const isError = () => badgeOf(document) && document.querySelector("main.narrow");
  const folds = () => [...document.querySelectorAll("details")];
  const panes = () => [...document.querySelectorAll("iframe, .sheet")];
  const scroller = (pane) => (pane.tagName === "IFRAME" ? pane.contentDocument?.scrollingElement : pane);
  const scroll = (pane, top) => scroller(pane)?.scrollTo({ top: top ?? 0, behavior: "instant" });

  const place = () => ({
    top: scrollY,
    folds: folds().map((fold) => fold.open),
    panes: panes().map((pane) => scroller(pane)?.scrollTop),
  });

  function returnTo(earlier) {
    folds().forEach((fold, index) => (fold.open = earlier.folds[index] ?? fold.open));
    panes().forEach((pane, index) => {
      scroll(pane, earlier.panes[index]);
      pane.onload = () => scroll(pane, earlier.panes[index]);
    });
    scrollTo({ top: earlier.top, behavior: "instant" });
  }

  addEventListener("load", () => {
    const earlier = JSON.parse(sessionStorage.getItem(key));
    sessionStorage.removeItem(key);
    if (isError()) lastPlace = earlier;
    else if (earlier) returnTo(earlier);
  });

  function reload() {
    // Before the page has loaded, the place to keep is still the one from last time.
    if (document.readyState === "complete") sessionStorage.setItem(key, JSON.stringify(isError() ? lastPlace : place()));
    location.reload();
  }

  function patch(shown, fresh) {
    if (shown.isEqualNode(fresh)) return;
    // A button that is now about another text must not keep the focus.
    if (shown.dataset?.action) return shown.replaceWith(fresh);
    const isAlike = shown.tagName && shown.tagName === fresh.tagName && shown.childNodes.length === fresh.childNodes.length;
    if (!isAlike) return shown.replaceWith(fresh);
    for (const name of shown.getAttributeNames()) if (!fresh.hasAttribute(name)) shown.removeAttribute(name);
    for (const { name, value } of fresh.attributes) if (shown.getAttribute(name) !== value) shown.setAttribute(name, value);
    const children = [...fresh.childNodes];
    [...shown.childNodes].forEach((child, index) => patch(child, children[index]));
  }

  // Loading every frame of the index page again is slow and flickers, so only what differs is replaced.
  let lastPlace = null;
  async function patched(signal) {
    if (!isIndex || !badgeOf(document) || document.readyState !== "complete") return false;
    const answer = await fetch(location.href, { signal });
    const fresh = new DOMParser().parseFromString(await answer.text(), "text/html");
    const script = fresh.querySelector("script[data-version]");
    if (!script || !badgeOf(fresh)) return false;
    version = script.dataset.version;
    // An error's page is short, so the place to come back to is the one from before it.
    if (!isError()) lastPlace = place();
    for (const part of ["head", "header.top", "main"]) patch(document.querySelector(part), fresh.querySelector(part));
    if (isError()) scrollTo({ top: 0, behavior: "instant" });
    else if (lastPlace) returnTo(lastPlace);
    return true;
  }

  // A hidden tab does not ask: a browser has only six connections to one server.
  let asking = new AbortController();
  async function follow() {
    asking.abort();
    const { signal } = (asking = new AbortController());
    let hasStopped = false;
    while (!document.hidden && !signal.aborted) {
      try {
        const answer = await fetch(`${location.origin}/.changes?${hasStopped ? "" : version}`, { signal });
        if (hasStopped || ((await answer.text()) !== version && !(await patched(signal)))) return reload();
      } catch {
        if (signal.aborted) return;
        hasStopped = true;
        const badge = badgeOf(document);
        if (badge) badge.textContent = "Not live: watch has stopped";
        await new Promise((resume) => setTimeout(resume, 1000));
      }
    }
  }
  document.addEventListener("visibilitychange", follow);
  follow();
})();
