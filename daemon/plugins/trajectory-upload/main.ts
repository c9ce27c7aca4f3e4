import type { Plugin } from '../pillion';

// Each file goes to URL/ID/FILE. result.json goes last, so a server can take it to mean "complete".
export default function (p: Plugin<{ url: string }>) {
  p.storage({ name: 'server' }, async ({ id, files, read }) => {
    for (const file of [...files.filter((name) => name !== 'result.json'), 'result.json']) {
      const response = await p.fetch(`${p.config.url}/${encodeURIComponent(id)}/${file}`, {
        method: 'POST',
        body: await read(file, 'base64'),
        encoding: 'base64',
      });
      if (!response.ok) throw new Error(`the server answered ${response.status} for ${file}`);
    }
    p.metrics.increment('uploaded');
  });
}
