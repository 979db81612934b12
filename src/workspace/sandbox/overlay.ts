import { quote } from '../quote.js'

/** Shows `target` as some read-only folders, with all writes going to `upper`. */
export interface Overlay {
  target: string
  /** The first one is on top. */
  lower: string[]
  upper: string
  /** An empty folder on the same disk as `upper`, for the kernel's own use. */
  work: string
}

/**
 * The start of a command line that mounts overlays where only the rest of that line sees them. bubblewrap has an option
 * for this only from 0.10, which Ubuntu 24.04 lacks.
 */
export function withOverlays(overlays: Overlay[], asRoot: boolean): string[] {
  if (overlays.length === 0) return []
  const steps = overlays.flatMap(({ target, lower, upper, work }) => {
    // `volatile` skips flushing the whole disk when the mount ends. `redirect_dir` lets a lower folder be renamed, and needs root.
    const flags = `volatile,nosuid,nodev,${asRoot ? 'index=off,metacopy=off,redirect_dir=on' : 'userxattr'}`
    const options = `lowerdir=${lower.join(':')},upperdir=${upper},workdir=${work},${flags}`
    return [
      `mount -n -t overlay overlay -o ${quote(options)} ${quote(target)}`,
      // The kernel fills it as root, and our user has to remove it.
      ...(asRoot ? [`chown -R ${process.getuid?.()} ${quote(work)}`] : []),
    ]
  })
  const namespaces = asRoot ? ['--mount'] : ['--user', '--map-root-user', '--mount']
  return ['unshare', ...namespaces, 'sh', '-c', [...steps, 'exec "$@"'].join(' && '), 'sh']
}
