// Feeds a NetworkLog the events that the debugger would.

export const PAGE = 'https://shop.test/';
let lastId = 0;

/** Starts a request, and returns its entry in the log. */
export function start(log, path, { actionId, sessionId, headers = {}, method = 'GET', ...event } = {}) {
  const request = { url: new URL(path, PAGE).href, method, headers };
  const defaults = { requestId: `r${++lastId}`, loaderId: 'loader', documentURL: PAGE, type: 'Fetch' };
  return log.started({ ...defaults, request, ...event }, actionId, sessionId);
}

export function respond(log, { requestId }, response = {}) {
  log.responded({ requestId, response: { status: 200, headers: {}, mimeType: 'text/plain', ...response } });
}
