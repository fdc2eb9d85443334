// `embercore watch` adds this to its pages. It reloads when the preview changes, and keeps the reader's place.
(() => {
  const version = document.currentScript.dataset.version;
  const key = `embercore place ${location.pathname}`;
  const folds = () => [...document.querySelectorAll("details")];
  const panes = () =>
    [...document.querySelectorAll("iframe, .sheet")].map((pane) =>
      pane.tagName === "IFRAME" ? pane.contentDocument?.scrollingElement : pane,
    );

  addEventListener("load", () => {
    const place = JSON.parse(sessionStorage.getItem(key));
    sessionStorage.removeItem(key);
    if (!place) return;
    folds().forEach((fold, index) => (fold.open = place.folds[index] ?? fold.open));
    panes().forEach((pane, index) => pane?.scrollTo({ top: place.panes[index] ?? 0, behavior: "instant" }));
    scrollTo({ top: place.top, behavior: "instant" });
  });

  function reload() {
    const place = { top: scrollY, folds: folds().map((fold) => fold.open), panes: panes().map((pane) => pane?.scrollTop) };
    // Before the page has loaded, the place to keep is still the one from last time.
    if (document.readyState === "complete") sessionStorage.setItem(key, JSON.stringify(place));
    location.reload();
  }

  function say(words) {
    const badge = document.querySelector("header.top .live");
    if (badge) badge.textContent = words;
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
        if ((await answer.text()) !== version || hasStopped) return reload();
      } catch {
        if (signal.aborted) return;
        hasStopped = true;
        say("Not live: watch has stopped");
        await new Promise((resume) => setTimeout(resume, 1000));
      }
    }
  }
  document.addEventListener("visibilitychange", follow);
  follow();
})();
