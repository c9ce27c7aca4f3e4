// Notes when the page changes, in its shadow roots and frames too.
globalThis.changeTimes = top.changeTimes ?? [];
const changeObserver = new MutationObserver(() => changeTimes.push(Date.now()));
const everyChange = { subtree: true, childList: true, characterData: true, attributes: true };
changeObserver.observe(document, everyChange);
Element.prototype.attachShadow = new Proxy(Element.prototype.attachShadow, {
  apply(...call) {
    const root = Reflect.apply(...call);
    changeObserver.observe(root, everyChange);
    return root;
  },
});
globalThis.msSinceChange = (time) => time - changeTimes.findLast((each) => each <= time);
