// The DOM's own attributes, text and HTML, with secrets masked and nothing else changed.
import { Mask } from '../../../shared/protocol';
import { isElement, isField, renderedText } from '../flat-tree';
import { isLaidOut } from '../visibility';
import { mask, sensitivityOf } from './secrets';

const TOKEN_NAME = /token|csrf|xsrf|nonce|secret|session|passw|api.?key|jwt|bearer|authori[sz]ation|signature/i;
const MAY_HIDE_TEXT = 'script,noscript,textarea,[contenteditable]';

// A form's fields can shadow its methods.
const { getAttribute } = Element.prototype;

/** True for a hidden field or a meta element whose name says that it carries a credential. */
export function holdsToken(element: Element): boolean {
  if (element.localName !== 'meta' && !isField(element)) return false;
  const isUnseen = !isField(element) || element.type === 'hidden';
  return (
    isUnseen && TOKEN_NAME.test(`${element.getAttribute('name')} ${element.getAttribute('property')} ${element.id}`)
  );
}

/** True when the attribute's whole value is withheld. A srcdoc is a page of its own, with its scripts and fields. */
export function isSecretAttribute(element: Element, name: string): boolean {
  if (TOKEN_NAME.test(name) || name.toLowerCase() === 'srcdoc') return true;
  return /value|^content$/i.test(name) && (sensitivityOf(element) !== undefined || holdsToken(element));
}

export function maskAddress(address: string): string {
  try {
    const plain = decodeURIComponent(address.replaceAll('+', ' '));
    if (mask(plain) !== plain) return mask(plain);
  } catch {
    // A stray percent sign: the address is masked as it stands.
  }
  return mask(address);
}

/** Masks the value that the element has for this attribute. */
export function maskAttribute(element: Element, name: string, value: string): string {
  if (!value) return value;
  if (isSecretAttribute(element, name)) return Mask;
  if (!/(^|:)(href|src|action)$/i.test(name)) return mask(value);
  return maskAddress(value.replace(/^(\s*(?:\w+:)?\/\/[^/?#:]*):[^/?#]*@/, '$1@'));
}

export function maskedAttribute(element: Element, name: string): string | null {
  const value = getAttribute.call(element, name);
  return value && maskAttribute(element, name, value);
}

/** What stands in for the element's content, if that is withheld: nothing for a script, and a mask for a secret. */
export function withheldContent(element: Element): string | undefined {
  const tag = element.localName;
  // While scripts run, a noscript holds its markup as text, hidden fields included.
  if (tag === 'noscript' || (tag === 'script' && !/ld\+json/i.test(element.getAttribute('type') ?? ''))) return '';
  return tag !== 'input' && element.firstChild && sensitivityOf(element) ? Mask : undefined;
}

export function maskedTextContent(element: Element): string {
  const textOf = (node: Node): string => {
    if (!isElement(node)) return node instanceof Text ? node.data : '';
    const withheld = withheldContent(node);
    if (withheld !== undefined) return withheld;
    return node.querySelector(MAY_HIDE_TEXT) ? [...node.childNodes].map(textOf).join('') : node.textContent;
  };
  return mask(textOf(element));
}

export function maskedInnerText(element: Element): string {
  if (withheldContent(element) !== undefined && !isField(element)) return maskedTextContent(element);
  let text = renderedText(element);
  // For an element that is not drawn, innerText is textContent, scripts and all.
  if (!(element instanceof HTMLElement && isLaidOut(element)) && text === element.textContent)
    return maskedTextContent(element);
  for (const editor of element.querySelectorAll('[contenteditable]')) {
    const secret = sensitivityOf(editor) && renderedText(editor).trim();
    if (secret) text = text.replaceAll(secret, Mask);
  }
  return mask(text);
}

/** Copies a tree into a document that loads and runs nothing, and masks the copy. Each copied node is passed to visit. */
export function maskedCopy<Root extends Element | Document>(
  root: Root,
  visit?: (original: Node, copy: Node) => void,
): Root {
  const maskNode = (original: Node, copy: Node): void => {
    visit?.(original, copy);
    if (copy instanceof CharacterData && mask(copy.data) !== copy.data) copy.data = mask(copy.data);
    if (isElement(original) && isElement(copy)) {
      for (const attribute of copy.hasAttributes() ? copy.attributes : []) {
        const masked = maskAttribute(original, attribute.name, attribute.value);
        if (masked !== attribute.value) attribute.value = masked;
      }
      const withheld = withheldContent(original);
      if (withheld !== undefined) {
        copy.replaceChildren(withheld);
        return;
      }
      if (original instanceof HTMLTemplateElement) maskNode(original.content, (copy as HTMLTemplateElement).content);
    }
    for (let from = original.firstChild, to = copy.firstChild; from && to; from = from.nextSibling, to = to.nextSibling)
      maskNode(from, to);
  };
  const copy = isElement(root) ? inertDocument().importNode(root, true) : root.cloneNode(true);
  maskNode(root, copy);
  return copy as Root;
}

let inert: Document | undefined;

export function inertDocument(): Document {
  inert ??= document.implementation.createHTMLDocument();
  return inert;
}
