import { defineConfig } from 'vitest/config';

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
    ],
  },
});
