import { defineConfig } from 'vitest/config'

export default defineConfig({
  test: { include: ['__tests__/toolchains/*.real.ts'], maxWorkers: '100%', testTimeout: 300_000, hookTimeout: 120_000 },
})
