// A few words that tell one nameless control from the next: its icon's name, its own class, or its colour.
import { isLargerThan } from '../dom/flat-tree';
import { safeLine } from '../dom/masking/secrets';
import { setOf } from '../dom/text/words';

const ICONS = 'i,svg,use,img,span:empty,[data-icon]';
/** The class of an icon set: "fa-trash", "icon-edit", "mdi-close", "octicon-x". */
const ICON_CLASS = /^(?:.*icons?|fa|bi|mdi|lucide|ri|ti|ph|pi|la|ion|feather)[-_]+([a-z][a-z-]*)$/i;
/** Words that say how a control looks or what state it is in, and not what it does. */
const EMPTY_WORDS = setOf(`btn button icon icons svg img image link item control wrapper container inner root base
  default primary secondary small medium large tiny mini solid regular light outline outlined filled round rounded
  circle flex inline block grid relative absolute fixed cursor pointer center items justify text font border shadow
  hover focus focused active disabled selected visible hidden transition form input checkbox radio css only left right`);

function wordsOf(name: string): string {
  // A build tool's hash, or a measure such as "w-4".
  const words = name
    .replace(/([a-z])([A-Z])/g, '$1 $2')
    .toLowerCase()
    .split(/[^a-z\d]+/);
  if (name.includes(':') || /^(css|sc|jsx|bg|text|border)-/.test(name)) return '';
  const telling = words.filter((word) => /^([a-z]{3,}|x|up)$/.test(word) && !EMPTY_WORDS.has(word));
  return telling.slice(-3).join('-');
}

function iconNameOf(icon: Element): string | undefined {
  const source = icon.getAttribute('href') ?? icon.getAttribute('xlink:href') ?? icon.getAttribute('src') ?? '';
  const file = icon.matches('use,img') && !/^(data|blob):/.test(source) ? source.split('?')[0] : '';
  const fromClass = [...icon.classList].map((name) => ICON_CLASS.exec(name)?.[1]);
  const names = [
    icon.getAttribute('data-icon'),
    ...fromClass,
    file
      ?.split(/[/#]/)
      .at(-1)
      ?.replace(/\.\w+$/, ''),
  ];
  // In an icon's name, a side is what matters: "chevron-left".
  const sided = (name: string): string => wordsOf(name) + (/-(left|right)$/.exec(name)?.[0] ?? '');
  return names.map((name) => (name && wordsOf(name) ? sided(name) : '')).find(Boolean);
}

function colourOf({ backgroundColor }: CSSStyleDeclaration): string | undefined {
  const channels = /^rgb\((\d+), (\d+), (\d+)\)$/.exec(backgroundColor)?.slice(1).map(Number);
  return channels && `#${channels.map((value) => value.toString(16).padStart(2, '0')).join('')}`;
}

/** A state such as "icon=trash", or "" if the control shows text or gives nothing away. */
export function hintFor(control: Element, style: CSSStyleDeclaration): string {
  if (isLargerThan(control, 20) || control.matches('select,input') || /[\p{L}\p{N}]/u.test(control.textContent))
    return '';
  // A chart's shapes stay alike, so that a run of them folds.
  if (control instanceof SVGGeometryElement) return '';
  const icons = [...control.querySelectorAll(ICONS)];
  const icon = [...icons, control].map(iconNameOf).find(Boolean);
  if (icon) return `icon=${safeLine(icon, 40)}`;
  // A swatch is known by its colour, which its class does not tell.
  const isPlainButton = control.localName === 'button' && /^#(efefef|6b6b6b)$/.test(colourOf(style) ?? '');
  const colour = icons.length === 0 && !isPlainButton && colourOf(style);
  const ownNames = (each: Element): string[] => [each.getAttribute('data-testid') ?? '', ...each.classList, each.id];
  const name = [control, ...icons].flatMap(ownNames).map(wordsOf).find(Boolean);
  return [name && `class=${safeLine(name, 40)}`, colour && `color=${colour}`].filter(Boolean).join(' ');
}
