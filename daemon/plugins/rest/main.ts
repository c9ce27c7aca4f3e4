import type { CallError, Plugin } from '../pillion';

// GET /plugins/rest/tools lists the tools. POST /plugins/rest/tools/NAME calls one, with its arguments as JSON.
export default function (p: Plugin) {
  p.transport({ name: 'tools' }, async ({ method, path, body }, ctx) => {
    if (method === 'GET' && path === '/') return { body: ctx.tools() };
    if (method !== 'POST') return { status: 405, body: { error: 'Call a tool with POST.' } };
    try {
      return { body: await ctx.call(path.slice(1), JSON.parse(body || '{}')) };
    } catch (error) {
      const { result, code, message } = error as CallError;
      if (result) return { status: 422, body: result };
      return { status: code === 'refused' ? 403 : 400, body: { error: message } };
    }
  });
}
