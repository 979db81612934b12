import { expect, onTestFinished } from 'vitest'
import { startWorld, type WorldOptions } from './world.js'

/** A world for one test. It closes afterwards, and fails the test on any request that a real service would refuse. */
export async function testWorld(options?: WorldOptions) {
  const world = await startWorld(options)
  onTestFinished(async () => {
    await world.close()
    expect(world.violations()).toEqual([])
  })
  return world
}
