import type { Scope } from '../protocol';

export function startLink(
  _handler: (method: string, scope: Scope, data: unknown, signal: AbortSignal) => Promise<unknown>,
): void {}
export function notify(_method: string, _data?: unknown): void {}
export function onNotice(_method: string, _listener: (data: unknown) => void): void {}
