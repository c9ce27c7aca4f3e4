import type { Plugin } from '../pillion';

export default function (p: Plugin<{ attributes: string[] }>) {
  p.selector({ prefix: 'testid' }, (id) =>
    p.config.attributes.map((attribute) => `[${attribute}=${JSON.stringify(id)}]`).join(', '),
  );
}
