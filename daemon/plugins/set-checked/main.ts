import type { Plugin } from '../pillion';

export default function (p: Plugin) {
  p.action<{ checked: boolean }>(
    {
      name: 'set_checked',
      description: 'Ticks or clears a checkbox or switch. It is clicked only if it is in the other state.',
      inputSchema: { type: 'object', properties: { checked: { type: 'boolean', default: true } } },
    },
    (element, { checked }, ctx) => {
      const label = `${element.role} ${JSON.stringify(element.name ?? '')}`;
      if (element.checked === undefined) return { text: `${label} cannot be ticked.`, isError: true };
      if (element.checked === checked) return `${label} is already ${checked ? 'ticked' : 'clear'}.`;
      return ctx.call('browser_click', { target: element.ref });
    },
  );
}
