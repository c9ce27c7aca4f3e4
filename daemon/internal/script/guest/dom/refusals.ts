// The errors for what a view does not offer.

const INSTEAD: [RegExp, string][] = [
  [/^click$/, 'locator.click()'],
  [/^focus$/, 'locator.focus()'],
  [/^blur$/, 'locator.blur()'],
  [/^(select|setSelectionRange)$/, 'locator.selectText()'],
  [/^scrollIntoView/, 'locator.scrollIntoViewIfNeeded()'],
  [/^(scroll(To|By)?|scroll(Top|Left) =)$/, 'page.mouse.wheel()'],
  [/^(submit|requestSubmit)$/, "locator.click() on the form's button, or locator.press('Enter')"],
  [/^dispatchEvent$/, "the locator's own action, such as locator.click() or locator.fill()"],
  [/^value =$/, 'locator.fill() or locator.selectOption()'],
  [/^checked =$/, 'locator.setChecked()'],
  [/^selected(Index)? =$/, 'locator.selectOption()'],
  [/^(assign|replace|(href|location|hash|search) =)$/, 'page.goto()'],
  [/^reload$/, 'page.reload()'],
  [/^content(Document|Window)$/, 'page.frameLocator()'],
  [/^evaluate$/, "page.locator('xpath=…')"],
];

function explain(what: string, key: string): Error {
  const instead = INSTEAD.find(([names]) => names.test(key))?.[1];
  const advice = instead ? `Use ${instead}.` : 'To run code in the page itself, use browser_evaluate.';
  return new Error(`${what} is not available: evaluate sees a read-only copy of the DOM. ${advice}`);
}

/** The name may have its owner in front, as in `document.cookie`. */
export function refusal(name: string): Error {
  return explain(name, name.slice(name.lastIndexOf('.') + 1));
}

function refuseWrite(_target: object, name: string | symbol): never {
  throw explain(`Changing ${String(name)}`, `${String(name)} =`);
}

/** The traps that make a proxy read-only. */
export const NO_WRITES = { set: refuseWrite, deleteProperty: refuseWrite, defineProperty: refuseWrite };

/** The language and common helpers look for these on any object, and no DOM object has them. */
export function isProbe(name: string | symbol): boolean {
  return typeof name === 'symbol' || name === 'then' || name === 'toJSON';
}

/** A read-only object that refuses whatever it lacks. */
export function strict<Members extends object>(owner: string, members: Members): Members {
  return new Proxy<Members>(members, {
    ...NO_WRITES,
    get(target, name) {
      if (name in target || isProbe(name)) return target[name as keyof Members];
      throw refusal(`${owner}.${String(name)}`);
    },
  });
}
