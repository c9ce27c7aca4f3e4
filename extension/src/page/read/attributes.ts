// Which attributes leave the page. Everything else, tokens and handlers included, stays behind.

import { Mask } from '../../shared/protocol';
import { isSecretAttribute, maskAddress } from '../dom/masking/masked';
import { mask } from '../dom/masking/secrets';
import { setOf } from '../dom/text/words';

export type Attributes = Record<string, string>;

const FOR_READING = setOf('alt aria-label colspan href role rowspan src start');
const FOR_DATA = setOf(
  'aria-hidden class content datetime disabled id itemprop itemscope itemtype lang name property rel resource type typeof',
);
const USEFUL_DATA =
  /^data-(test(id)?$|qa$|automation$|.*(price|sku|currency|(product|item|article)-?(id|code|number)))/;
const LONGEST = 2000;

// A form's fields can shadow its methods.
const { getAttribute, getAttributeNames } = Element.prototype;

export function escaped(text: string): string {
  return text.replace(/[&<"]/g, (character) => `&#${character.charCodeAt(0)};`);
}

/** An attribute as the model may see it, with links made absolute. */
export function shownAttribute(element: Element, name: string): string | null {
  const value = getAttribute.call(element, name);
  if (!value) return value;
  if (isSecretAttribute(element, name)) return Mask;
  if (name !== 'href' && name !== 'src') return mask(value);
  const address = URL.parse(
    element instanceof HTMLImageElement ? element.currentSrc || value : value,
    document.baseURI,
  );
  if (!address || !/^(https?|mailto|tel|ftp):$/.test(address.protocol)) return '';
  address.password = '';
  return maskAddress(address.href);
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
