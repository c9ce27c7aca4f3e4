import type { Plugin } from '../pillion';

export default function (p: Plugin<{ greeting: string }>) {
  p.tool<{ name: string }>(
    {
      name: 'starter_greet',
      description: 'Greets somebody by name.',
      inputSchema: { type: 'object', properties: { name: { type: 'string', default: 'world' } } },
      readOnly: true,
    },
    ({ name }) => `${p.config.greeting}, ${name}!`,
  );
}
