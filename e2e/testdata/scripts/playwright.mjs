// Runs scripts on the real Playwright: one JSON string of code on each line of stdin, and one result on each line of stdout.
import { createInterface } from 'node:readline';
import { chromium } from 'playwright-core';

const [executablePath, ...args] = process.argv.slice(2);
const browser = await chromium.launch({ executablePath, args });
const context = await browser.newContext();
for await (const line of createInterface({ input: process.stdin })) {
  context.setDefaultTimeout(20_000);
  const page = await context.newPage();
  try {
    console.log(JSON.stringify({ value: await (0, eval)(JSON.parse(line))(page) }));
  } catch (error) {
    console.log(JSON.stringify({ error: String(error) }));
  }
}
await browser.close();
