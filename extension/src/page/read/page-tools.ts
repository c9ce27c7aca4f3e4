// The tools that a page offers through WebMCP. Where the browser lacks that API, there are none.
import type { PageTool } from '../../shared/protocol';
import { Refusal } from '../../shared/refusal';
import { mask, safeLine } from '../dom/masking/secrets';

interface RegisteredTool {
  name: string;
  description?: string;
  inputSchema?: unknown;
  annotations?: { consequentialHint?: boolean };
  window?: Window;
}

interface ModelContext {
  getTools(): Promise<RegisteredTool[]>;
  executeTool(tool: RegisteredTool, input: object): Promise<unknown>;
}

const MOST_TOOLS = 50;
const LONGEST_SCHEMA = 4000;
const LONGEST_RESULT = 20_000;

/** An element with that name would show up as this property too. */
export function modelContext(): ModelContext | undefined {
  const { modelContext: context } = document as { modelContext?: ModelContext };
  return typeof context?.getTools === 'function' ? context : undefined;
}

/** The tools of other frames are left out, since the site rules may refuse those. */
async function registered(): Promise<RegisteredTool[]> {
  const all =
    (await modelContext()
      ?.getTools()
      .catch(() => [])) ?? [];
  return all
    .filter((tool) => (tool.window ?? window) === window && /^[\w.-]{1,64}$/.test(tool.name))
    .slice(0, MOST_TOOLS);
}

function describe({ name, description = '', inputSchema, annotations }: RegisteredTool): PageTool {
  const schema = (typeof inputSchema === 'string' ? inputSchema : JSON.stringify(inputSchema)) ?? '';
  return {
    name,
    description: safeLine(description, 300),
    schema: schema.length > LONGEST_SCHEMA ? '' : mask(schema),
    consequential: annotations?.consequentialHint === true,
  };
}

export async function pageTools(): Promise<PageTool[]> {
  return (await registered()).map(describe);
}

/** Calls a tool, provided that it is still the one that the gate judged. */
export async function callPageTool({
  tool,
  input,
}: {
  tool: PageTool;
  input: string;
}): Promise<{ text: string; failed?: true }> {
  const found = (await registered()).find((each) => each.name === tool.name);
  if (!found || (describe(found).consequential && !tool.consequential))
    throw new Refusal(
      'changed',
      `The page has removed or changed its tool ${tool.name}, so nothing was done. Try again.`,
    );
  try {
    const result = await modelContext()?.executeTool(found, JSON.parse(input));
    const text = mask((typeof result === 'string' ? result : JSON.stringify(result)) ?? '');
    return { text: (text.length > LONGEST_RESULT ? `${text.slice(0, LONGEST_RESULT)}… (cut)` : text).toWellFormed() };
  } catch (error) {
    return { text: safeLine(String(error), 300), failed: true };
  }
}
