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
 * A prefix for a command line. It mounts the overlays in a new mount namespace, so only that command sees them.
 * bubblewrap can do this itself only from 0.10, which Ubuntu 24.04 lacks.
 */
export function withOverlays(overlays: Overlay[], asRoot: boolean): string[] {
  if (overlays.length === 0) return []
  const steps = overlays.flatMap(({ target, lower, upper, work }) => {
    // `volatile` skips flushing the whole disk when the mount ends. `redirect_dir` lets a lower folder be renamed, and needs root.
    const flags = `volatile,nosuid,nodev,${asRoot ? 'index=off,metacopy=off,redirect_dir=on' : 'userxattr'}`
    const options = `lowerdir=${lower.join(':')},upperdir=${upper},workdir=${work},${flags}`
    return [
      `mount -n -t overlay overlay -o ${quote(options)} ${quote(target)}`,
      // The kernel creates root's files in `work`, and our user has to be able to remove them later.
      ...(asRoot ? [`chown -R ${process.getuid?.()} ${quote(work)}`] : []),
    ]
  })
  const namespaces = asRoot ? ['--mount'] : ['--user', '--map-root-user', '--mount']
  return ['unshare', ...namespaces, 'sh', '-c', [...steps, 'exec "$@"'].join(' && '), 'sh']
}
