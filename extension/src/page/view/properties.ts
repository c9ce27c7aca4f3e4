// The properties that a view offers, and how each is masked. A name that is not listed here is never read.
import { Mask } from '../../shared/protocol';
import { isElement } from '../dom/flat-tree';
import {
  isSecretAttribute,
  maskAddress,
  maskAttribute,
  maskedCopy,
  maskedInnerText,
  maskedTextContent,
  withheldContent,
} from '../dom/masking/masked';
import { mask, sensitivityOf } from '../dom/masking/secrets';
import { setOf } from '../dom/text/words';

/** The object has the property, or may have it in the page's own world, but the view does not offer it. */
export const REFUSED = Symbol('refused');

const URL_PARTS = 'href origin protocol host hostname port pathname';

const OF_NODES = setOf(
  [
    // The tree
    'nodeType nodeName tagName localName namespaceURI isConnected ownerDocument parentNode parentElement childNodes',
    'children childElementCount firstChild lastChild firstElementChild lastElementChild shadowRoot host mode',
    'assignedSlot slot content ownerSVGElement',
    // Text
    'textContent innerText outerText innerHTML outerHTML nodeValue data wholeText text length',
    // Attributes
    'id className title lang dir hidden inert tabIndex role draggable spellcheck translate accessKey autofocus',
    'contentEditable isContentEditable popover open name type alt rel target download hreflang media cite dateTime',
    `${URL_PARTS} src srcset sizes currentSrc poster loading httpEquiv charset async defer start reversed`,
    // Forms
    'value defaultValue valueAsNumber checked defaultChecked indeterminate disabled readOnly required multiple',
    'selected defaultSelected selectedIndex selectedOptions options index label labels control htmlFor form elements',
    'list files action method enctype noValidate formAction formMethod placeholder pattern min max step minLength',
    'maxLength size cols wrap accept autocomplete inputMode validity validationMessage willValidate',
    'selectionStart selectionEnd',
    // Tables
    'rows cells tBodies tHead tFoot caption rowIndex sectionRowIndex cellIndex colSpan rowSpan headers scope span',
    // Boxes
    'offsetParent offsetLeft offsetTop offsetWidth offsetHeight clientLeft clientTop clientWidth clientHeight',
    'scrollLeft scrollTop scrollWidth scrollHeight width height naturalWidth naturalHeight complete',
    // Media
    'paused ended muted volume currentTime duration playbackRate videoWidth videoHeight autoplay loop controls',
    // The document
    'documentElement scrollingElement head body forms links images scripts activeElement doctype readyState URL',
    'documentURI baseURI referrer location defaultView characterSet contentType compatMode visibilityState',
  ].join(' '),
);

const OF_WINDOW = setOf(
  'window self top parent document location navigator screen innerWidth innerHeight outerWidth outerHeight scrollX ' +
    'scrollY pageXOffset pageYOffset devicePixelRatio origin isSecureContext',
);

/** The other kinds of object that a script can reach. */
const OF_OTHERS: [abstract new (...args: never[]) => object, Set<string>][] = [
  [Location, setOf(URL_PARTS)],
  [Navigator, setOf('userAgent language languages platform onLine')],
  [Screen, setOf('width height availWidth availHeight')],
  [Selection, setOf('type isCollapsed rangeCount anchorNode anchorOffset focusNode focusOffset')],
  [File, setOf('name size type lastModified')],
  [
    ValidityState,
    setOf(
      'valid valueMissing typeMismatch patternMismatch tooLong tooShort rangeUnderflow rangeOverflow stepMismatch ' +
        'badInput customError',
    ),
  ],
  [SVGAnimatedString, setOf('baseVal animVal')],
];

const ADDRESSES = setOf('href src currentSrc poster cite action formAction URL documentURI baseURI referrer pathname');
const TEXTS = setOf('textContent innerText outerText innerHTML text nodeValue data wholeText');
/** These would tell something of a secret value. */
const ABOUT_THE_VALUE = setOf('valueAsNumber selectionStart selectionEnd');

/** Whether the script may hold this object. Another frame's window is not among these. */
export function isOffered(value: unknown): value is object {
  if (value instanceof Node) return !(value instanceof Attr);
  return value === window || OF_OTHERS.some(([kind]) => value instanceof kind);
}

/** What stands in for a node's text because of what the node is inside of: a script, or a secret field or editor. */
function withheldAround(node: Node): string | undefined {
  const parent = node.parentElement;
  if (!parent) return undefined;
  const editor = Element.prototype.closest.call(parent, '[contenteditable]');
  if (editor && sensitivityOf(editor)) return Mask;
  return isElement(node) ? undefined : withheldContent(parent);
}

function htmlOf(node: Node): string {
  if (isElement(node)) return maskedCopy(node).outerHTML;
  const holder = document.createElement('div');
  holder.append(node.cloneNode());
  return holder.innerHTML;
}

function textOf(node: Node, name: string): unknown {
  const withheld = withheldAround(node);
  if (node instanceof CharacterData) return withheld ?? mask(Reflect.get(node, name));
  if (name === 'nodeValue') return null;
  if (node instanceof DocumentFragment) {
    const children = [...node.childNodes];
    if (name === 'innerHTML') return mask(children.map(htmlOf).join(''));
    return mask(children.map((child) => (child instanceof Comment ? '' : textOf(child, name))).join(''));
  }
  if (!isElement(node)) return null;
  if (withheld !== undefined) return withheld;
  if (name === 'innerHTML') return mask(maskedCopy(node).innerHTML);
  if (name === 'innerText' || name === 'outerText') return maskedInnerText(node);
  if (name === 'textContent' || node instanceof HTMLScriptElement || node instanceof HTMLAnchorElement)
    return maskedTextContent(node);
  return maskAttribute(node, name === 'data' ? 'src' : name, Reflect.get(node, name));
}

function maskedProperty(target: object, name: string): unknown {
  if (target instanceof Node) {
    if (TEXTS.has(name)) return textOf(target, name);
    if (name === 'outerHTML') return withheldAround(target) ?? mask(htmlOf(target));
    if (name === 'length' && target instanceof CharacterData) return String(textOf(target, 'data')).length;
  }
  const value: unknown = Reflect.get(target, name);
  if (!(target instanceof Element)) {
    if (typeof value !== 'string') return value;
    return ADDRESSES.has(name) ? maskAddress(value) : mask(value);
  }
  if (ABOUT_THE_VALUE.has(name) && isSecretAttribute(target, 'value')) return REFUSED;
  if (typeof value !== 'string') return value;
  // The browser's message can quote the value.
  if (name === 'validationMessage') return maskAttribute(target, 'value', value);
  return maskAttribute(target, ADDRESSES.has(name) ? 'href' : name, value);
}

/** Whether the page's scripts may have given the object this property, which the isolated world cannot see. */
export function mayBePagesOwn(target: object, name: string): boolean {
  if (name in target) return false;
  if (target === window || (target instanceof Element && target.localName.includes('-'))) return true;
  return target instanceof Node && !isStandard(name);
}

let prototypes: object[] | undefined;

/** Whether some kind of node has the property. A script may look for it on any node, and expect undefined. */
function isStandard(name: string): boolean {
  if (OF_NODES.has(name)) return true;
  prototypes ??= Object.getOwnPropertyNames(window)
    .filter((global) => /^((HTML|SVG)\w*Element|Text|Document)$/.test(global))
    .flatMap((global) => Reflect.get(window, global)?.prototype ?? []);
  return prototypes.some((prototype) => name in prototype);
}

function isListed(target: object, name: string): boolean {
  if (target instanceof Node) return OF_NODES.has(name) || /^aria[A-Z]/.test(name);
  if (target === window) return OF_WINDOW.has(name);
  return OF_OTHERS.some(([kind, names]) => target instanceof kind && names.has(name));
}

/** Gives undefined only where the page's own code would get it too. */
export function readProperty(target: object, name: string): unknown {
  if (target instanceof HTMLFormElement || target instanceof HTMLSelectElement) {
    // A control by its name or its position.
    if (Object.hasOwn(target, name)) return Reflect.get(target, name);
    if (!(name in target) && !/^[_$]|^jQuery/.test(name)) return undefined;
  }
  if (!(name in target)) return mayBePagesOwn(target, name) ? REFUSED : undefined;
  return isListed(target, name) ? maskedProperty(target, name) : REFUSED;
}
