import { existsSync } from 'node:fs';
import { delimiter, resolve } from 'node:path';
import { playwright } from '@vitest/browser-playwright';
import { defineConfig } from 'vitest/config';

const BROWSERS = [
  'google-chrome',
  'google-chrome-stable',
  'chromium',
  'chromium-browser',
  'microsoft-edge',
  'brave-browser',
];

/** The path of the browser that PILLION_BROWSER names, or else of the first one on PATH. */
function findBrowser(): string | undefined {
  const { PATH = '', PILLION_BROWSER } = process.env;
  const names = PILLION_BROWSER ? [PILLION_BROWSER] : BROWSERS;
  const paths = names.flatMap((name) => PATH.split(delimiter).map((folder) => resolve(folder, name)));
  return paths.find(existsSync) ?? PILLION_BROWSER;
}

const executablePath = findBrowser();
const launchOptions = {
  // Outside Linux, Chrome is seldom on PATH, and Playwright knows where it is installed.
  ...(executablePath ? { executablePath } : { channel: 'chrome' }),
  // The sandbox cannot start as root.
  chromiumSandbox: process.getuid?.() !== 0,
};

// The tests are in extension/test, which mirrors extension/src. The Go binary embeds only the latter.
export default defineConfig({
  test: {
    projects: [
      {
        test: {
          name: 'unit',
          include: ['extension/test/**/*.test.ts'],
          exclude: ['**/*.dom.test.ts'],
          setupFiles: ['extension/test/node-polyfills.ts'],
          pool: 'threads',
        },
      },
      {
        test: {
          name: 'dom',
          include: ['extension/test/**/*.dom.test.ts'],
          fileParallelism: false,
          browser: {
            enabled: true,
            headless: true,
            screenshotFailures: false,
            viewport: { width: 1280, height: 720 },
            provider: playwright({ launchOptions }),
            instances: [{ browser: 'chromium' }],
          },
        },
      },
    ],
  },
});
