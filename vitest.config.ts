import { defineConfig } from 'vitest/config'

export default defineConfig({
  test: {
    include: ['__tests__/**/*.test.ts'],
    globalSetup: '__tests__/support/global-setup.ts',
    // The default leaves one core idle, which on a two-core runner is half.
    maxWorkers: '100%',
    // Each file would otherwise load GitHub's schemas afresh.
    isolate: false,
    testTimeout: 120_000,
    hookTimeout: 120_000,
  },
})
