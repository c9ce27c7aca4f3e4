// Runs in the page's main world, beside the tracker, and follows its commands. The debugger cannot answer
// showOpenFilePicker or showDirectoryPicker, so during an action they open a file input's chooser instead.

/** This function is sent to the page as text, so it can use nothing from outside itself. */
export function installFilePickers(channel: string): void {
  const LIFETIME_MS = 55_000;
  const listeners = new AbortController();
  const failure = (name: string, message: string): Promise<never> => Promise.reject(new DOMException(message, name));
  // Writing must fail: the user's file would stay as it is, and the page would say that it was saved.
  const readOnly = (): Promise<never> => failure('NotAllowedError', 'An uploaded file is read-only.');

  const handle = (kind: 'file' | 'directory', name: string, methods: object): FileSystemHandle => {
    const permission = async (options?: { mode?: string }) => (options?.mode === 'readwrite' ? 'denied' : 'granted');
    const all = { kind, name, queryPermission: permission, requestPermission: permission, ...methods };
    const { prototype } = kind === 'file' ? FileSystemFileHandle : FileSystemDirectoryHandle;
    const made = Object.create(prototype);
    // Not enumerable, so that a page which stores the handle does not fail on its functions.
    for (const [key, value] of Object.entries({ ...all, isSameEntry: async (other: unknown) => other === made }))
      Object.defineProperty(made, key, { value });
    return made;
  };
  const fileHandle = (file: File) => handle('file', file.name, { getFile: async () => file, createWritable: readOnly });
  const folderHandle = (files: File[], depth = 0): FileSystemHandle => {
    const part = (file: File | undefined, at: number): string => file?.webkitRelativePath.split('/')[at] ?? '';
    const children = new Map<string, FileSystemHandle>();
    for (const [name, inside] of Map.groupBy(files, (file) => part(file, depth + 1) || file.name))
      children.set(name, part(inside[0], depth + 2) ? folderHandle(inside, depth + 1) : fileHandle(inside[0] as File));
    const child = (kind: string) => async (name: string) =>
      children.get(name)?.kind === kind ? children.get(name) : failure('NotFoundError', `There is no ${name}.`);
    const listing = (method: 'entries' | 'keys' | 'values') =>
      async function* () {
        yield* children[method]();
      };
    const folder = handle('directory', part(files[0], depth), {
      entries: listing('entries'),
      keys: listing('keys'),
      values: listing('values'),
      getFileHandle: child('file'),
      getDirectoryHandle: child('directory'),
      removeEntry: readOnly,
    });
    return Object.defineProperty(folder, Symbol.asyncIterator, { value: listing('entries') });
  };

  const choose = (settings: { multiple?: boolean; webkitdirectory?: boolean }): Promise<File[]> =>
    new Promise((resolve) => {
      const input = Object.assign(document.createElement('input'), { type: 'file' }, settings);
      input.onchange = () => resolve([...(input.files ?? [])]);
      input.oncancel = () => resolve(failure('AbortError', 'The user aborted a request.'));
      input.click();
    });
  const standIns = {
    showOpenFilePicker: async (options?: { multiple?: boolean }) =>
      (await choose({ multiple: Boolean(options?.multiple) })).map(fileHandle),
    showDirectoryPicker: async () => folderHandle(await choose({ webkitdirectory: true })),
  };

  let armedUntil = 0;
  const swaps = Object.entries(standIns).flatMap(([name, standIn]) => {
    const native = Reflect.get(window, name);
    // A page may keep the proxy, and call it when the user clicks.
    const apply = (target: () => unknown, self: unknown, args: []): unknown =>
      Reflect.apply(performance.now() < armedUntil ? standIn : target, self, args);
    return typeof native === 'function' ? { name, native, proxy: new Proxy(native, { apply }) } : [];
  });
  const setArmed = (isArmed: boolean): void => {
    armedUntil = isArmed ? performance.now() + LIFETIME_MS : 0;
    for (const { name, native, proxy } of swaps) {
      if ([native, proxy].includes(Reflect.get(window, name))) Reflect.set(window, name, isArmed ? proxy : native);
    }
  };
  const onCommand = (event: Event): void => {
    const command = (event as CustomEvent).detail;
    if (/^(arm|disarm|remove)$/.test(command)) setArmed(command === 'arm');
    if (command === 'remove') listeners.abort();
  };
  const addPaths = (event: Event): void => {
    const data = (event as DragEvent).dataTransfer as DataTransfer;
    const paths: string[] = JSON.parse(data.getData('text/plain'));
    for (const [index, file] of [...data.files].entries())
      Object.defineProperty(file, 'webkitRelativePath', { value: paths[index], configurable: true });
  };
  addEventListener(channel, onCommand, { signal: listeners.signal });
  addEventListener(`${channel}:paths`, addPaths, { signal: listeners.signal });
  setArmed(true);
}
