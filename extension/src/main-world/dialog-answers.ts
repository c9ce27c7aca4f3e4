// While a tab is recorded, tells the page script how the user answers confirm and prompt. The recorder attaches no
// debugger, and so has no other way to see them. This runs in the page's own world, and is sent there as text.

export function watchDialogAnswers(channel: string): void {
  const tell = (accept: boolean, text?: string | null): void =>
    void dispatchEvent(new CustomEvent(`${channel}:dialog`, { detail: JSON.stringify([accept, text]) }));
  // A second call, as after a page comes back from the cache, first undoes the one before.
  dispatchEvent(new Event(`${channel}:unwatch`));
  const original = { confirm: window.confirm, prompt: window.prompt };
  addEventListener(`${channel}:unwatch`, () => Object.assign(window, original), { once: true });
  window.confirm = (message) => {
    const accept = original.confirm.call(window, message);
    tell(accept);
    return accept;
  };
  window.prompt = (message, proposed) => {
    const text = original.prompt.call(window, message, proposed);
    tell(text !== null, text);
    return text;
  };
}
