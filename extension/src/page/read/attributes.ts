// Which attributes leave the page. Everything else, tokens and handlers included, stays behind.

import { Mask } from '../../shared/protocol';
import { isField } from '../dom/flat-tree';
import { mask, sensitivityOf } from '../dom/secrets';
import { setOf } from '../dom/words';

export type Attributes = Record<string, string>;

const FOR_READING = setOf('alt aria-label colspan href role rowspan src start');
const FOR_DATA = setOf(
  'aria-hidden class content datetime disabled id itemprop itemscope itemtype lang name property rel resource type typeof',
);
const USEFUL_DATA =
  /^data-(test(id)?$|qa$|automation$|.*(price|sku|currency|(product|item|article)-?(id|code|number)))/;
const TOKEN_NAME = /token|csrf|xsrf|nonce|secret|session|passw|api.?key|jwt|bearer|authori[sz]ation|signature/i;
const LONGEST = 2000;

// A form's fields can shadow its methods.
const { getAttribute, getAttributeNames } = Element.prototype;

export function escaped(text: string): string {
  return text.replace(/[&<"]/g, (character) => `&#${character.charCodeAt(0)};`);
}

/** True for a hidden field or a meta element whose name says that it carries a credential. */
export function holdsToken(element: Element): boolean {
  if (element.localName !== 'meta' && !isField(element)) return false;
  const isUnseen = !isField(element) || element.type === 'hidden';
  return (
    isUnseen && TOKEN_NAME.test(`${element.getAttribute('name')} ${element.getAttribute('property')} ${element.id}`)
  );
}

/** An attribute as the model may see it, with links made absolute. */
export function shownAttribute(element: Element, name: string): string | null {
  const value = getAttribute.call(element, name);
  if (!value) return value;
  const isValue = /value|^content$/i.test(name);
  if (TOKEN_NAME.test(name) || (isValue && (sensitivityOf(element) || holdsToken(element)))) return Mask;
  if (name !== 'href' && name !== 'src') return mask(value);
  const address = URL.parse(
    element instanceof HTMLImageElement ? element.currentSrc || value : value,
    document.baseURI,
  );
  if (!address || !/^(https?|mailto|tel|ftp):$/.test(address.protocol)) return '';
  address.password = '';
  return maskAddress(address.href);
}

function maskAddress(address: string): string {
  try {
    const plain = decodeURIComponent(address.replaceAll('+', ' '));
    if (mask(plain) !== plain) return mask(plain);
  } catch {
    // A stray percent sign: the address is masked as it stands.
  }
  return mask(address);
}

export function attributesOf(element: Element, forData: boolean): Attributes {
  const kept: Attributes = {};
  for (const name of getAttributeNames.call(element)) {
    const isUseful = forData && (FOR_DATA.has(name) || (USEFUL_DATA.test(name) && /^[\w-]+$/.test(name)));
    // A code block's class names its language.
    if (isUseful || FOR_READING.has(name) || (name === 'class' && /^(pre|code)$/.test(element.localName))) {
      const value = shownAttribute(element, name) ?? '';
      if (value.length <= LONGEST) kept[name] = value;
    }
  }
  return kept;
}

export function startTag(tag: string, attributes: Attributes): string {
  let written = `<${tag}`;
  for (const name in attributes) written += ` ${name}="${escaped(attributes[name] ?? '')}"`;
  return `${written}>`;
}
