// A node keeps the classes of the frame in which a script first touched it. Rich editors move their elements into a
// frame, or write that frame from outside, and instanceof then denies that a <div> is an HTMLElement.

/** Makes instanceof accept nodes of other frames. It affects only the isolated world that calls it. */
export function acceptNodesOfOtherFrames(): void {
  const isInChain = Object.prototype.isPrototypeOf;
  function hasInstance(this: { name: string; prototype: object }, value: unknown): boolean {
    if (isInChain.call(this.prototype, value as object)) return true;
    if (typeof value !== 'object' || value === null || value instanceof Object) return false;
    for (let kind = Object.getPrototypeOf(value); kind; kind = Object.getPrototypeOf(kind)) {
      if (kind[Symbol.toStringTag] === this.name) return true;
    }
    return false;
  }
  // Every class of node inherits this from Node.
  Object.defineProperty(Node, Symbol.hasInstance, { value: hasInstance, configurable: true });
}
