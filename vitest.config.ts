import { defineConfig } from 'vitest/config'

export default defineConfig({
  test: {
    include: ['__tests__/**/*.test.ts'],
    globalSetup: '__tests__/support/global-setup.ts',
    // The default leaves one core idle, which on a two-core runner is half.
    maxWorkers: '100%',
    // No test leaves loopback, and reading a bundle of certificates doubles the time that Node takes to start.
    env: { NODE_EXTRA_CA_CERTS: '' },
    // Each file would otherwise load GitHub's schemas afresh.
    isolate: false,
    testTimeout: 120_000,
    hookTimeout: 120_000,
  },
})
