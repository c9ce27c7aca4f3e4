import type { Plugin } from '../pillion';

export default function (p: Plugin) {
  p.tool<{ port: number }>(
    {
      name: 'dev_server_status',
      description: 'Checks that the web server on a local port answers. Use it after a restart, before opening a page.',
      inputSchema: {
        type: 'object',
        properties: { port: { type: 'integer', minimum: 1, maximum: 65535 } },
        required: ['port'],
      },
      outputSchema: {
        type: 'object',
        properties: { url: { type: 'string' }, status: { type: 'integer' } },
        required: ['url', 'status'],
      },
      readOnly: true,
      timeout: 5000,
      // A server that is still starting gets about three seconds.
      retries: 5,
      cache: { ttl: 1000 },
      rateLimit: { calls: 30 },
    },
    async ({ port }) => {
      const { url, status } = await p.fetch(`http://localhost:${port}/`);
      if (status >= 500) throw new Error(`the server answers with ${status}`);
      return { url, status };
    },
  );
}
