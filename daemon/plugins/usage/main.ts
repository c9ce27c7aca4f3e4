import type { HookEvent, Plugin } from '../pillion';

interface Count {
  calls: number;
  failures: number;
}

export default function (p: Plugin) {
  function count({ call, result }: HookEvent) {
    if (!call) return;
    const { calls, failures } = p.store.get<Count>(call.tool) ?? { calls: 0, failures: 0 };
    p.store.set(call.tool, { calls: calls + 1, failures: failures + (result?.isError ? 1 : 0) });
  }
  p.on('tool:after', count);
  p.on('tool:error', count);

  p.tool({ name: 'usage_report', description: 'Counts the calls and failures of each tool.', readOnly: true }, () =>
    Object.fromEntries(p.store.keys().map((tool) => [tool, p.store.get(tool)])),
  );
}
