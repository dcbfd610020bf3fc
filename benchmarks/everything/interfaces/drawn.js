// Tells when a page has drawn, with no help from it: at the frame after its last request or change.

(() => {
  const QUIET_MS = 300;
  let [pending, asked, drawn, isFrameDue] = [0, 0, 0, false];

  function stir() {
    if (isFrameDue) return;
    isFrameDue = true;
    const note = () => ([drawn, isFrameDue] = [performance.now(), false]);
    requestAnimationFrame(() => setTimeout(note));
  }

  function counted(owner, name) {
    const call = owner[name];
    owner[name] = function (...given) {
      pending += 1;
      return call.apply(this, given).finally(() => {
        pending -= 1;
        stir();
      });
    };
  }

  counted(window, "fetch");
  for (const body of ["json", "arrayBuffer", "blob", "text"]) counted(Response.prototype, body);
  new PerformanceObserver(stir).observe({ type: "resource" });
  new MutationObserver(stir).observe(document, { subtree: true, childList: true, attributes: true });
  addEventListener("load", stir);
  addEventListener("click", () => (asked = performance.now()), true);

  /** Seconds from the last click, or from navigation, once the page has been still for a while. */
  window.secondsUntilDrawn = () =>
    document.readyState === "complete" &&
    !(pending || isFrameDue || document.body.hasAttribute("data-busy")) &&
    performance.now() - Math.max(drawn, asked) > QUIET_MS &&
    (drawn - asked) / 1000;
})();
