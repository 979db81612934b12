export interface Annotation {
  level: 'error' | 'warning' | 'notice'
  title: string
  message: string
  file?: string
  line?: number
}

/** The run's log. Any text may be passed: it is redacted and cannot issue workflow commands. */
export interface Log {
  info(text: string): void
  warning(text: string): void
  annotate(annotation: Annotation): void
  /** Shows one phase as a folded group. */
  group<T>(title: string, work: () => Promise<T>): Promise<T>
}
