import { defineConfig } from 'vitest/config'
import project from '../../vitest.config.js'

export default defineConfig({ test: { ...project.test, include: ['__tests__/manual/*.act.ts'] } })
