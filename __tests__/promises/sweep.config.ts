import { defineConfig } from 'vitest/config'
import usual from '../../vitest.config.js'

export default defineConfig({
  test: {
    ...usual.test,
    include: ['__tests__/promises/faults.sweep.ts'],
    reporters: 'verbose',
    hideSkippedTests: true,
    testTimeout: 600_000,
  },
})
