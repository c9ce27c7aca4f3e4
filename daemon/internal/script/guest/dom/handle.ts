// What stands behind each object that a script holds.
import type { Reader } from './reader';

export interface Handle {
  reader: Reader;
  id: number;
}

export const HANDLE = Symbol('handle');

export function handleOf(value: unknown): Handle | undefined {
  return (value as { [HANDLE]?: Handle } | null | undefined)?.[HANDLE];
}

/** Calls one of the page's reads that take arguments. */
export function call<Value>({ reader, id }: Handle, name: string, ...args: unknown[]): Value {
  return reader.call(id, name, args) as Value;
}

/** The names of the object's class and of those that it extends, such as HTMLDivElement and Node. */
export function interfacesOf({ reader, id }: Handle): string[] {
  return (reader.read(id, 'view.interfaces') as string).split(' ');
}
