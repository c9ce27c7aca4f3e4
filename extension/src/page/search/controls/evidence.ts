// Gathers what a page says about a text field. Weighing it is left to weigh.ts, which needs no DOM.

import { BUTTONS, closest, selfAndAncestors } from '../../dom/flat-tree';
import { captionOf, nameOf } from '../../dom/names';
import { attribute, attributes, hintsOf, identifierWords, plainWords } from '../../dom/text/words';
import { isConcealed, isVisible } from '../../dom/visibility';
import { controlsOf, FIELDS, groupOf, iconHintsOf, isUsableField, textBefore } from './surroundings';

/** Every string is in plain words. */
export interface Evidence {
  /** The type or the role says that the field searches. */
  declared: boolean;
  /** The field is inside a search landmark. */
  landmark: boolean;
  multiline: boolean;
  /** Its label, placeholder, tooltip and preset text. */
  caption: string;
  /** The text before it, when it has no caption. */
  nearby: string;
  name: string;
  hints: string;
  autocomplete: string;
  /** The identifiers of the elements around it. */
  around: string;
  place: 'header' | 'footer' | 'dialog' | 'body';
  hasIcon: boolean;
  /** It is transparent, tiny or beside the page, as a box in a closed drawer is. */
  concealed: boolean;
  focused: boolean;
  group: GroupEvidence;
}

export interface GroupEvidence {
  /** "get" or "post", or empty when the group is no form. */
  method: string;
  action: string;
  hints: string;
  buttonCaptions: string;
  buttonHints: string;
  /** The number of visible text fields, and the field's place among them. */
  fields: number;
  position: number;
  hasPassword: boolean;
  /** The group has another field for an e-mail address, a message, a file or a card. */
  hasPersonal: boolean;
}

const PERSONAL_FIELDS = 'textarea,[type=email],[type=file],[name*=email i],[autocomplete^=cc-]';

function groupEvidence(field: Element): GroupEvidence {
  const group = groupOf(field);
  const isForm = group instanceof HTMLFormElement;
  const fields = controlsOf(group, FIELDS).filter(isUsableField);
  const buttons = controlsOf(group, BUTTONS).filter(isVisible).slice(0, 6);
  // A search address often ends the action; the host counts only by its first label, as in search.example.com.
  const action = attribute(group, 'action').replace(/^(?:https?:)?\/\/([^./]*)[^/]*/, '$1');
  const hidden = controlsOf(group, 'input[type=hidden]').filter((input) => attribute(input, 'value').length < 30);
  return {
    method: isForm ? (attribute(group, 'method').toLowerCase() === 'post' ? 'post' : 'get') : '',
    action: identifierWords(`${action.slice(0, 200)} ${hidden.map((input) => attribute(input, 'value')).join(' ')}`),
    hints: group === field ? ' ' : hintsOf(group) + plainWords(attribute(group, 'aria-label')),
    buttonCaptions: buttons.map(captionOf).join(''),
    buttonHints: buttons.map(iconHintsOf).join(''),
    fields: fields.length,
    position: fields.indexOf(field),
    hasPassword: fields.some((other) => other.matches('[type=password]')),
    hasPersonal: controlsOf(group, PERSONAL_FIELDS).some((other) => other !== field && isVisible(other)),
  };
}

function placeOf(field: Element, around: string): Evidence['place'] {
  if (closest(field, 'dialog,[role=dialog]')) return 'dialog';
  if (closest(field, 'footer,[role=contentinfo]') || around.includes(' footer')) return 'footer';
  return closest(field, 'header,nav,[role=banner]') || / (header|masthead|navbar)/.test(around) ? 'header' : 'body';
}

export function evidenceOf(field: Element): Evidence {
  const preset = attribute(field, 'value').slice(0, 80);
  const caption = plainWords(
    `${nameOf(field)} ${attributes(field, 'placeholder', 'aria-placeholder', 'title')} ${preset}`,
  );
  const ancestors = selfAndAncestors(field)
    .drop(1)
    .take(4)
    .filter((element) => !element.matches('body,html'))
    .toArray();
  const around = ancestors.map((element) => hintsOf(element) + plainWords(element.localName)).join('');

  const icons = [field.previousElementSibling, field.nextElementSibling].filter((icon) =>
    icon?.matches('svg,i,img,span'),
  );
  return {
    declared: field.matches('[type=search],[role=searchbox],[enterkeyhint=search],[inputmode=search]'),
    landmark: closest(field, 'search,[role=search]') !== undefined,
    multiline: !field.matches('input,[role=searchbox],[role=combobox],[rows="1"]'),
    caption,
    nearby: caption.trim() ? ' ' : plainWords(textBefore(field)),
    name: identifierWords(attribute(field, 'name')),
    hints: hintsOf(field),
    autocomplete: attribute(field, 'autocomplete').toLowerCase(),
    around,
    place: placeOf(field, around),
    hasIcon: icons.some((icon) => / (search|magnif)/.test(iconHintsOf(icon as Element))),
    concealed: isConcealed(field),
    focused: field.matches(':focus'),
    group: groupEvidence(field),
  };
}
