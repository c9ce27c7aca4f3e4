import { ask, describe } from '../../../sandbox/guest/host';

declare const bundleExports: { default(input: unknown, request: typeof ask): unknown };

export async function receive(request: string, answer: (json: string) => void): Promise<void> {
  try {
    answer(JSON.stringify(await bundleExports.default(JSON.parse(request), ask)));
  } catch (error) {
    answer(JSON.stringify(describe(error)));
  }
}
