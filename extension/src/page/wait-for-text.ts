import { nextFrame } from './dom/animation';
import { collapseSpace } from './dom/flat-tree';
import { counts, flushMutations } from './dom/mutations';
import { visibleText } from './queries';

/** Resolves when the text is there or gone, as wanted, or with false when the time is up. */
export async function awaitText({ text, gone, ms }: { text: string; gone: boolean; ms: number }): Promise<boolean> {
  const wanted = collapseSpace(text).toLowerCase();
  const deadline = performance.now() + ms;
  for (let checkedAt = -1; ; await nextFrame()) {
    flushMutations();
    if (checkedAt !== counts.all && collapseSpace(visibleText()).toLowerCase().includes(wanted) !== gone) return true;
    if (performance.now() >= deadline) return false;
    checkedAt = counts.all;
  }
}
