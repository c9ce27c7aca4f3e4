// XPath. A path that could test text or attribute values runs on a masked copy of the document.
import { isElement } from '../dom/flat-tree';
import { maskedCopy } from '../dom/masking/masked';
import { secrets } from '../dom/masking/secrets';
import { counts, flushMutations, observedRoots } from '../dom/mutations';
import type { Scope } from './tree';

interface Mirror {
  copies: Map<Node, Node>;
  originals: Map<Node, Node>;
  /** The count of changes and the secrets when it was made. */
  changes: number;
  secrets: string[];
}

/** A loop asks again and again while the page stays as it is. The reference is weak, because the copy is large. */
let lastMirror: WeakRef<Mirror> | undefined;

function mirrorOf(scope: Scope): Mirror {
  flushMutations();
  const root = scope.getRootNode();
  const last = root === document && observedRoots().includes(document) ? lastMirror?.deref() : undefined;
  if (last?.changes === counts.all && last.secrets === secrets.values) return last;
  const mirror: Mirror = { copies: new Map(), originals: new Map(), changes: counts.all, secrets: secrets.values };
  const pair = (original: Node, copy: Node): void => {
    mirror.copies.set(original, copy);
    mirror.originals.set(copy, original);
  };
  if (root instanceof ShadowRoot) {
    const copies = [...root.children].map((child) => maskedCopy(child, pair));
    copies[0]?.ownerDocument.createDocumentFragment().append(...copies);
  } else {
    maskedCopy(document, pair);
    lastMirror = new WeakRef(mirror);
  }
  return mirror;
}

function evaluate(path: string, context: Node): Node[] {
  const owner = context.ownerDocument ?? (context as Document);
  const result = owner.evaluate(path, context, null, XPathResult.ORDERED_NODE_SNAPSHOT_TYPE);
  return Array.from({ length: result.snapshotLength }, (_, index) => result.snapshotItem(index) as Node);
}

/** Under an element, a path that starts with a slash is taken to start at that element. */
export function nodesByXPath(written: string, scope: Scope): Node[] {
  const path = isElement(scope) && written.startsWith('/') ? `.${written}` : written;
  const testsValues = /\[|\bid\s*\(/.test(path.replace(/\[(\d+|last\(\))\]/g, ''));
  if (!testsValues) return evaluate(path, scope);
  const { copies, originals } = mirrorOf(scope);
  const context = copies.get(scope);
  return context ? evaluate(path, context).flatMap((node) => originals.get(node) ?? []) : [];
}
