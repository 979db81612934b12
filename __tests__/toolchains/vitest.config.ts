import { defineConfig } from 'vitest/config'

export default defineConfig({ test: { include: ['__tests__/toolchains/*.real.ts'], testTimeout: 180_000 } })
