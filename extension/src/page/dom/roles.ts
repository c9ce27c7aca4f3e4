// ARIA roles, following HTML-AAM and Chrome.
import { closest, editContextOf, MAIN, parentOf, referenced } from './flat-tree';
import { mapOf, setOf } from './text/words';

export const WIDGET_ROLES = setOf(`button checkbox combobox link listbox menuitem menuitemcheckbox menuitemradio option
  radio scrollbar searchbox slider spinbutton switch tab textbox treeitem`);

export const NAMED_BY_CONTENT = setOf(`button cell checkbox columnheader gridcell heading link menuitem menuitemcheckbox
  menuitemradio option radio row rowheader switch tab tooltip treeitem term`);

const OTHER_ROLES = setOf(`alert alertdialog application article banner blockquote caption code comment complementary
  contentinfo definition deletion dialog document emphasis feed figure form generic graphics-document graphics-object
  graphics-symbol grid group img insertion list listitem log main mark marquee math menu menubar meter navigation none
  note paragraph progressbar radiogroup region rowgroup search sectionfooter sectionheader separator status strong
  subscript suggestion superscript table tablist tabpanel time timer toolbar tree treegrid`);

const SYNONYMS = mapOf('image=img presentation=none directory=list');

const BY_TAG = mapOf(`address=group article blockquote button caption code datalist=listbox dd=definition del=deletion
  details=group dfn=term dialog dt=term em=emphasis fieldset=group figure form h1=heading h2=heading h3=heading
  h4=heading h5=heading h6=heading hgroup=group hr=separator iframe frame=iframe ins=insertion li=listitem main mark math
  menu=list meter nav=navigation ol=list optgroup=group option output=status p=paragraph progress=progressbar s=deletion
  search strong sub=subscript summary=button sup=superscript table tbody=rowgroup textarea=textbox tfoot=rowgroup
  thead=rowgroup time tr=row ul=list video audio canvas`);

const BY_INPUT_TYPE = mapOf(`button checkbox file=button image=button number=spinbutton radio range=slider reset=button
  search=searchbox submit=button hidden=none`);

/** The elements whose role depends on their attributes or their place, by the roles that they can have. */
const BY_CONTEXT = mapOf(`link=a,area button=input checkbox=input radio=input switch=input slider=input spinbutton=input
  searchbox=input textbox=input,body,[contenteditable] combobox=input,select listbox=select img=img,image,svg group=g
  banner=header sectionheader=header contentinfo=footer sectionfooter=footer complementary=aside region=section cell=td
  gridcell=td rowheader=th columnheader=th document=html none=img,input,li,tr,td,th generic=*`);

const SECTIONS = 'article,aside,nav,section,[role=article],[role=complementary],[role=navigation],[role=region]';
const GLOBAL_ARIA = '[aria-label],[aria-labelledby],[aria-describedby],[aria-live],[aria-owns],[aria-controls]';
const FOCUSABLE = '[tabindex],a[href],:is(button,input,select,textarea):enabled';

function hasOwnName(element: Element): boolean {
  if (element.getAttribute('aria-label')?.trim() || element.getAttribute('title')?.trim()) return true;
  return referenced(element, 'aria-labelledby').some((label) => label.textContent.trim() !== '');
}

function authoredRole(element: Element): string | undefined {
  for (const token of element.getAttribute('role')?.toLowerCase().split(/\s+/) ?? []) {
    const role = SYNONYMS.get(token) ?? token;
    if (!WIDGET_ROLES.has(role) && !NAMED_BY_CONTENT.has(role) && !OTHER_ROLES.has(role)) continue;
    if ((role === 'region' || role === 'form') && !hasOwnName(element)) continue;
    return role === 'none' && element.matches(`${FOCUSABLE},${GLOBAL_ARIA}`) ? undefined : role;
  }
  return undefined;
}

function isInside(element: Element, selector: string): boolean {
  const parent = parentOf(element);
  return parent !== null && closest(parent, selector) !== undefined;
}

function cellRole(cell: Element): string {
  const table = cell.closest('table');
  const tableRole = table && authoredRole(table);
  if (tableRole === 'none') return 'none';
  if (cell.localName === 'tr') return 'row';
  if (cell.localName === 'td') return tableRole === 'grid' || tableRole === 'treegrid' ? 'gridcell' : 'cell';
  const scope = cell.getAttribute('scope')?.toLowerCase();
  if (scope) return scope.startsWith('row') ? 'rowheader' : 'columnheader';
  const besideData = !cell.closest('thead') && cell.parentElement?.querySelector(':scope > td:not(:empty)');
  return besideData ? 'rowheader' : 'columnheader';
}

function nativeRole(element: Element): string {
  switch (element.localName) {
    case 'a':
    case 'area':
      return element.hasAttribute('href') || element.hasAttribute('xlink:href') ? 'link' : 'generic';
    case 'input': {
      const input = element as HTMLInputElement;
      const role = BY_INPUT_TYPE.get(input.type) ?? 'textbox';
      if (role === 'checkbox' && input.hasAttribute('switch')) return 'switch';
      return input.list && (role === 'textbox' || role === 'searchbox') ? 'combobox' : role;
    }
    case 'select':
      return element.hasAttribute('multiple') || (element as HTMLSelectElement).size > 1 ? 'listbox' : 'combobox';
    case 'img':
      return element.getAttribute('alt') === '' && !hasAriaName(element) ? 'none' : 'img';
    case 'image':
      return 'img';
    case 'svg':
      return hasOwnName(element) || element.querySelector(':scope > title') ? 'img' : 'generic';
    case 'g':
      return hasOwnName(element) || element.querySelector(':scope > title') ? 'group' : 'generic';
    case 'header':
      return isInside(element, `${SECTIONS},${MAIN}`) ? 'sectionheader' : 'banner';
    case 'footer':
      return isInside(element, `${SECTIONS},${MAIN}`) ? 'sectionfooter' : 'contentinfo';
    case 'aside':
      return isInside(element, SECTIONS) && !hasOwnName(element) ? 'generic' : 'complementary';
    case 'section':
      return hasOwnName(element) ? 'region' : 'generic';
    case 'li':
      return element.parentElement && authoredRole(element.parentElement) === 'none' ? 'none' : 'listitem';
    case 'thead':
    case 'tbody':
    case 'tfoot':
      return element.parentElement && authoredRole(element.parentElement) === 'none' ? 'none' : 'rowgroup';
    case 'tr':
    case 'td':
    case 'th':
      return cellRole(element);
    default:
      return BY_TAG.get(element.localName) ?? (isEditorRoot(element) ? 'textbox' : 'generic');
  }
}

function hasAriaName(element: Element): boolean {
  return Boolean(element.getAttribute('aria-label')?.trim()) || referenced(element, 'aria-labelledby').length > 0;
}

export function isEditorRoot(element: Element): boolean {
  if (editContextOf(element)) return true;
  if (!element.hasAttribute('contenteditable') && element.localName !== 'body') return false;
  return (
    (element as HTMLElement).isContentEditable &&
    (element === document.body || !element.parentElement?.isContentEditable)
  );
}

/** Selectors that cover every element which can have this role without a role attribute. */
export function tagsWithRole(role: string): string[] {
  const fixed = [...BY_TAG].filter(([, given]) => given === role).map(([tag]) => tag);
  return [...fixed, ...(BY_CONTEXT.get(role)?.split(',') ?? [])];
}

export function roleOf(element: Element): string {
  return authoredRole(element) ?? nativeRole(element);
}

/** Whether the element is ticked, for whatever can be. A label answers for its control. */
export function checkedOf(element: Element): boolean | 'mixed' | undefined {
  const control = element instanceof HTMLLabelElement ? element.control : element;
  if (control instanceof HTMLInputElement && (control.type === 'checkbox' || control.type === 'radio')) {
    return control.indeterminate ? 'mixed' : control.checked;
  }
  const state = element.getAttribute('aria-checked');
  if (state === null) return /^(checkbox|radio|switch)$/.test(element.getAttribute('role') ?? '') ? false : undefined;
  return state === 'mixed' ? state : state === 'true';
}
