// What a request will do and why it was held, for the approval window and the popup.

import type { Approval } from '../shared/protocol';
import { type Child, el } from './dom';

export const fact = (name: string, ...value: Child[]): Child[] => [el('dt', {}, name), el('dd', {}, ...value)];

/** The page names its own fields, so these stand apart from what Pillion says. */
export function whatWillHappen({ details = [], request }: Approval): Child {
  const rows = details.flatMap(({ label, value }) => fact(label, value));
  if (request) rows.push(...fact('Request', el('strong', {}, request.method), ` ${request.url}`));
  return rows.length > 0 && el('dl', { className: 'happens', ariaLabel: 'What will happen' }, ...rows);
}

export function whyItAsks({ reason, evidence = [] }: Approval): Child[] {
  const findings = evidence.map((finding) => el('li', {}, finding));
  return [reason, findings.length > 0 && el('ul', { className: 'evidence', ariaLabel: 'Evidence' }, ...findings)];
}
