// Passes a request of a script's evaluate to the frame that its view is of.
import type { ViewAnswer, ViewRequest } from '../../shared/protocol';
import { callPage } from '../frames/call-page';
import { TOP } from '../frames/frame';
import { frameOfLocator } from '../frames/frame-tree';
import type { CallContext } from '../tabs/call-context';

export async function view(ctx: CallContext, request: ViewRequest): Promise<ViewAnswer> {
  if (!request.locator) return callPage(ctx, request.frame ? { id: request.frame, parent: TOP } : TOP, 'view', request);
  const frame = await frameOfLocator(ctx, request.locator);
  return frame ? { ...(await callPage(ctx, frame, 'view', request)), frame: frame.id } : {};
}
