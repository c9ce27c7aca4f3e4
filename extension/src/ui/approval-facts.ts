// What a request will do and why it was held, for the approval window, the popup and the side panel.

import { type Approval, AskHandover } from '../shared/protocol';
import { siteOf, whoAsks } from '../shared/ui-messages';
import { type Child, el, timeOfDay } from './dom';
import { ask } from './worker-port';

export const fact = (name: string, ...value: Child[]): Child[] => [el('dt', {}, name), el('dd', {}, ...value)];

export function describeApproval(approval: Approval, heading: 'h1' | 'h2'): Child[] {
  const { action, detail, url, reason, evidence = [] } = approval;
  const findings = evidence.map((finding) => el('li', {}, finding));
  const why = [reason, findings.length > 0 && el('ul', { className: 'evidence', ariaLabel: 'Evidence' }, ...findings)];
  return [
    el('p', { className: 'muted' }, whoAsks(approval)),
    el(heading, {}, action),
    whatWillHappen(approval),
    el(
      'dl',
      {},
      ...(url
        ? fact('Site', el('strong', {}, siteOf(url)), el('span', { className: 'address', title: url }, url))
        : []),
      ...(reason ? fact('Why', ...why) : []),
      ...fact('Until', timeOfDay(approval.expires)),
    ),
    detail && el('pre', { tabIndex: 0, ariaLabel: 'Details', role: 'group' }, detail),
    approval.kind === AskHandover &&
      el('p', { className: 'muted' }, 'Go to the tab when it suits you, do it there, and press Done.'),
  ];
}

/** The page names its own fields, so these stand apart from what Pillion says. */
function whatWillHappen({ details = [], request }: Approval): Child {
  const rows = details.flatMap(({ label, value }) => fact(label, value));
  if (request) rows.push(...fact('Request', el('strong', {}, request.method), ` ${request.url}`));
  return rows.length > 0 && el('dl', { className: 'happens', ariaLabel: 'What will happen' }, ...rows);
}

export function screenshotOf(approval: Approval): Child {
  if (!approval.screenshot) return undefined;
  const image = el('img', { alt: 'The page, with the element outlined', className: 'screenshot' });
  const zoom = el('button', { className: 'zoom', title: 'Zoom', ariaPressed: 'false' }, image);
  zoom.onclick = () => zoom.setAttribute('aria-pressed', String(zoom.ariaPressed !== 'true'));
  void ask({ command: { picture: approval.id } }).then(({ picture }) => {
    if (picture) image.src = `data:image/png;base64,${picture}`;
    zoom.hidden = !picture;
  });
  return zoom;
}
