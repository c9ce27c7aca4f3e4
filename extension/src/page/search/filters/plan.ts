// Finds the control that a filter's label names, and says how to work it.

import type { FilterPlan, FilterRequest, FilterStep } from '../../../shared/protocol';
import {
  BUTTONS,
  closest,
  contains,
  isDisabled,
  isEditable,
  isField,
  parentOf,
  queryAll,
  referenced,
  selfAndAncestors,
} from '../../dom/flat-tree';
import { safeLine, sensitivityOf } from '../../dom/masking/secrets';
import { authoredNameOf, captionOf, nameOf } from '../../dom/names';
import { checkedOf } from '../../dom/roles';
import { APPLY, COMMITS, FILTER, GO, OPTIONS, SEARCH, SECONDARY_BUTTON } from '../../dom/text/vocabulary';
import { attribute, attributes } from '../../dom/text/words';
import { isControlVisible, isVisible } from '../../dom/visibility';
import { elementOf, refOf } from '../../targets/refs';
import { findBoxes } from '../controls/boxes';
import { controlsOf, formOf, groupOf, textBefore, wrapsPage } from '../controls/surroundings';
import { choose, endsOf, inHintedFormat, labelFit, switchOf } from './labels';

const TICKS = '[type=checkbox],[type=radio],[role=checkbox],[role=radio],[role=switch],[aria-pressed]';
const CHOICES = `${TICKS},a[href]`;
const VALUED =
  'select,[role=combobox],[role=slider],[aria-haspopup=listbox],' +
  'input:not([type=hidden],[type=password],[type=email],[type=file],[type=submit],[type=button],[type=image],[type=reset],[type=checkbox],[type=radio])';
const TITLES = 'legend,summary,h2,h3,h4,h5,h6,dt,strong,b,[role=heading],[class*=title i],[class*=heading i]';

const SUBMITS = 'form :is([type=submit],button:not([type]))';
const CLEARS = / (clear|reset|remove) /;

/** How far up a control's title is looked for. Past the near levels, only a heading is one. */
const MAX_LEVELS = 14;
const NEAR_LEVELS = 6;

const NONE: FilterPlan = { steps: [] };
const refused = (problem: string): FilterPlan => ({ steps: [], problem });

/** What names the nearest group around a control: its own label, or a legend, a heading or a menu's button before it. */
function groupHeadOf(control: Element): { head: Element; title: string } | undefined {
  for (const [level, around] of selfAndAncestors(control).take(MAX_LEVELS).toArray().entries()) {
    if (around.matches('body,main')) break;
    const own =
      around !== control && around.matches('fieldset,[role*=group],ul,nav,section') ? authoredNameOf(around) : '';
    if (own) return { head: around, title: own };
    const isMenu = around.querySelectorAll(CHOICES).length > 1;
    const mayTitle = (before: Element): boolean =>
      before.matches(TITLES) || (isMenu && (level < NEAR_LEVELS || before.querySelector(TITLES) !== null));
    for (let before = around.previousElementSibling; before; before = before.previousElementSibling) {
      if (before.matches(CHOICES) || before.querySelector(`${CHOICES},input,select`)) continue;
      const title = mayTitle(before) ? safeLine(before.textContent, 60) : '';
      if (title) return { head: before, title };
    }
  }
  return undefined;
}

function groupTitleOf(control: Element): string {
  return groupHeadOf(control)?.title ?? '';
}

function labelOf(control: Element): string {
  const following = control.matches('input:is([type=checkbox],[type=radio])')
    ? (control.nextSibling?.textContent ?? '').trim()
    : '';
  const own = control.matches('a') ? control.textContent.trim() : '';
  return nameOf(control) || own || following || attribute(control, 'placeholder') || textBefore(control);
}

/** A filter never touches a form that signs in, subscribes or buys. */
function isSafe(control: Element): boolean {
  const form = formOf(control);
  const captions = form && !wrapsPage(form) ? controlsOf(form, BUTTONS).map(captionOf) : [];
  const filters = captions.some((caption) => SEARCH.test(caption) || FILTER.test(caption) || APPLY.test(caption));
  return !sensitivityOf(control) && (filters || !captions.some((caption) => COMMITS.test(caption)));
}

function typed(control: Element, value: string): string {
  if (control.matches('[type=number],[type=range]')) return value.replace(/[^\d.-]/g, '');
  if (control.matches('[type=date]') && !/^\d{4}-/.test(value) && /[a-z]{3}.*\d{4}/i.test(value)) {
    const date = new Date(`${value} UTC`);
    return Number.isNaN(date.getTime()) ? value : date.toISOString().slice(0, 10);
  }
  return control.matches('[type=date]')
    ? value
    : inHintedFormat(value, `${attributes(control, 'placeholder', 'title')} ${nameOf(control)}`);
}

function listed(names: string[]): string {
  return (
    names
      .slice(0, 12)
      .map((name) => JSON.stringify(safeLine(name, 40)))
      .join(', ') + (names.length > 12 ? ', …' : '')
  );
}

function setValue(control: Element, values: string[]): FilterPlan {
  const ref = refOf(control);
  if (control instanceof HTMLSelectElement) {
    const options = [...control.options].filter((option) => !option.disabled);
    const chosen = values.flatMap(
      (value) => choose(value, options, (option) => [option.label, option.value])?.label ?? [],
    );
    if (chosen.length < values.length)
      return refused(`Its choices are ${listed(options.map((option) => option.label))}.`);
    return { steps: [{ action: 'choose', ref, values: chosen }] };
  }
  const takesTyping =
    (isEditable(control) && !(isField(control) && control.readOnly)) || control.matches('[role=slider]');
  if (!takesTyping) return { steps: [{ action: 'choose', ref, values }] };
  const suggests = control.matches('input:is([type=text],[type=search],:not([type]))');
  return { steps: [{ action: 'type', ref, values: values.map((value) => typed(control, value)), suggests }] };
}

function tick(control: Element, on: boolean): FilterStep {
  if (control.matches('a[href]')) return { action: 'click', ref: refOf(control) };
  const isPressed = attribute(control, 'aria-pressed') === 'true';
  if (checkedOf(control) === undefined) return { action: isPressed === on ? 'keep' : 'click', ref: refOf(control) };
  return { action: on ? 'check' : 'uncheck', ref: refOf(control) };
}

/** A way to set a filter, and how well its label fits. */
interface Candidate {
  fit: number;
  controls: Element[];
  plan: () => FilterPlan;
}

function valueCandidates(controls: Element[], label: string, values: string[]): Candidate[] {
  return controls
    .filter((control) => control.matches(VALUED))
    .map((control) => {
      const kind = control.matches('[type^=date]') ? 'date' : '';
      const prompt =
        control instanceof HTMLSelectElement && !control.options[0]?.value ? control.options[0]?.label : '';
      const around = `${groupTitleOf(control)} ${textBefore(control)} ${attributes(control, 'name', 'id', 'placeholder')} ${kind} ${prompt}`;
      return {
        fit: labelFit(label, labelOf(control), around),
        controls: [control],
        plan: () => setValue(control, values),
      };
    });
}

/** A pair of fields for the two ends of a range. */
function rangeCandidates(controls: Element[], label: string, values: string[]): Candidate[] {
  const ends = values.length === 2 ? values : endsOf(values[0] ?? '');
  const [low, high] = ['min', 'max'].map((end, index) =>
    bestOf(valueCandidates(controls, `${label} ${end}`, [ends?.[index] ?? ''])),
  );
  if (!ends || !low || !high || low.controls[0] === high.controls[0]) return [];
  const plan = (): FilterPlan => {
    const both = [low.plan(), high.plan()];
    return both.find((each) => each.problem) ?? { steps: both.flatMap((each) => each.steps) };
  };
  return [{ fit: 5, controls: [...low.controls, ...high.controls], plan }];
}

function switchCandidates(controls: Element[], label: string, values: string[]): Candidate[] {
  const on = switchOf(values[0] ?? '');
  if (on === undefined) return [];
  return controls
    .filter((control) => control.matches(TICKS))
    .map((control) => ({
      fit: labelFit(label, labelOf(control), attributes(control, 'name', 'id')),
      controls: [control],
      plan: () => ({ steps: [tick(control, on)] }),
    }));
}

/** Radio buttons, checkboxes or links under a title, of which the values name some. */
function groupCandidates(controls: Element[], label: string, values: string[]): Candidate[] {
  const choices = controls.filter((control) => control.matches(CHOICES));
  const titleOf = (control: Element): string => `${groupTitleOf(control)}\n${attribute(control, 'name')}`;
  return [...Map.groupBy(choices, titleOf)].map(([titles, members]) => {
    const [title = '', name] = titles.split('\n');
    const fit = labelFit(label, title, name);
    const picks = fit
      ? values.flatMap(
          (value) => choose(value, members, (member) => [labelOf(member), attribute(member, 'value')]) ?? [],
        )
      : [];
    if (picks.length === values.length)
      return { fit: fit * 1.1, controls: picks, plan: () => ({ steps: picks.map((pick) => tick(pick, true)) }) };
    return { fit: fit / 4, controls: members, plan: () => refused(`Its choices are ${listed(members.map(labelOf))}.`) };
  });
}

function bestOf(candidates: Candidate[]): Candidate | undefined {
  return candidates.filter(({ fit }) => fit > 0).sort((a, b) => b.fit - a.fit)[0];
}

/** A control's form or group. A panel of options may keep its button further out, but ends before the page's links begin. */
function panelOf(control: Element): Element {
  const group = groupOf(control);
  if (group instanceof HTMLFormElement || group.querySelector(BUTTONS)) return group;
  const panel = selfAndAncestors(group)
    .take(4)
    .find((around) => around.querySelector(BUTTONS));
  return panel && !panel.matches('body,main') && panel.querySelectorAll('a[href]').length < 3 ? panel : group;
}

/** The button that sends a control's form or panel. */
function applyButtonFor(control: Element): Element | undefined {
  if (control.matches('a[href]')) return undefined;
  const buttons = controlsOf(panelOf(control), BUTTONS).filter(
    (button) => isVisible(button) && !button.matches(`${TICKS},${VALUED},[aria-expanded]`),
  );
  const usable = buttons.filter((button) => !COMMITS.test(captionOf(button)) && !CLEARS.test(captionOf(button)));
  const says = (button: Element): boolean => [APPLY, FILTER, SEARCH, GO].some((words) => words.test(captionOf(button)));
  const submits = (button: Element): boolean => button.matches(SUBMITS) && !SECONDARY_BUTTON.test(captionOf(button));
  return usable.find((button) => APPLY.test(captionOf(button))) ?? usable.find(says) ?? usable.find(submits);
}

function isToggle(button: Element): boolean {
  return isVisible(button) && !button.matches(`[aria-expanded=true],${SUBMITS}`);
}

/** The button beside a search box that unfolds its options. Elsewhere on the page, "Options" means something else. */
function optionsButtonOf(field: Element): Element | undefined {
  const group = groupOf(field);
  const bar = closest(parentOf(group) ?? group, 'search,[role=search]') ?? parentOf(group) ?? group;
  const { top, bottom } = field.getBoundingClientRect();
  const isBeside = (button: Element): boolean => {
    const box = button.getBoundingClientRect();
    return box.top < bottom + 60 && box.bottom > top - 30;
  };
  return queryAll(`${BUTTONS},a[href^="#"],a[href^="javascript:"]`, bar).find(
    (button) =>
      isToggle(button) && isBeside(button) && OPTIONS.test(captionOf(button)) && !CLEARS.test(captionOf(button)),
  );
}

/** The closed section, menu or "Filters" button behind which a hidden control lies. */
function revealerOf(control: Element, scope: Element | undefined): Element | undefined {
  const summary = closest(control, 'details:not([open])')?.querySelector('summary');
  if (summary && isVisible(summary)) return summary;
  const toggles = queryAll(BUTTONS, scope).filter(isToggle);
  const saysSo = (caption: string): boolean =>
    (FILTER.test(caption) || / (advanced|more options) /.test(caption)) &&
    !APPLY.test(caption) &&
    !CLEARS.test(caption);
  const head = groupHeadOf(control)?.head;
  return (
    toggles.find((toggle) => referenced(toggle, 'aria-controls').some((panel) => contains(panel, control))) ??
    (head &&
    isVisible(head) &&
    !head.matches(SUBMITS) &&
    !contains(head, control) &&
    getComputedStyle(head).cursor === 'pointer'
      ? head
      : undefined) ??
    toggles.find((toggle) => (head && contains(head, toggle)) || saysSo(captionOf(toggle)))
  );
}

export function planFilter({ label, values, box }: FilterRequest): FilterPlan {
  if (!values?.length) return refused('It has no value.');
  const field = box ? elementOf(box) : findBoxes()[0]?.field;
  const scope = box && field ? groupOf(field) : undefined;
  const selector = `${TICKS},${VALUED}`;
  const all = (
    scope ? controlsOf(scope, selector) : [...queryAll(selector), ...queryAll('a[href]').slice(0, 600)]
  ).filter((control) => control !== field && !isDisabled(control));
  const among = (controls: Element[]): Candidate | undefined =>
    bestOf(
      [valueCandidates, rangeCandidates, switchCandidates, groupCandidates]
        .flatMap((kind) => kind(controls, label, values))
        .filter((each) => each.fit > 0 && each.controls.every(isSafe)),
    );
  const shown = among(all.filter(isControlVisible));
  if (shown) {
    const apply = applyButtonFor(shown.controls[0] as Element);
    return { ...shown.plan(), apply: apply && refOf(apply) };
  }
  const hidden = among(all)?.controls[0];
  const revealer = hidden && (revealerOf(hidden, scope) ?? (field && optionsButtonOf(field)));
  return revealer ? { steps: [], reveal: refOf(revealer) } : NONE;
}
