import type { Backlog, Cluster } from '../backlog/backlog.js'
import type { Report } from '../sources/reports.js'
import type { GroupRecord } from '../state.js'

/** Reports that ask for one change, and wait for the judge. */
export interface Group {
  record: GroupRecord
  reports: Report[]
}

/** One repo's groups. Changes go straight into the state, so that no report's grouping is paid for twice. */
export class Groups {
  readonly ungrouped: Set<Report>
  private readonly byName = new Map<string, Group>()

  /** If a source could not be read, a missing report stays in its stored group, as it may still be open. */
  constructor(
    private readonly backlog: Backlog,
    allSourcesRead: boolean,
  ) {
    const { state, untriaged, repoKey } = backlog
    this.ungrouped = new Set(untriaged)
    const byKey = new Map([...untriaged].map((report) => [report.key, report]))
    for (const record of state.groups?.filter(({ repo }) => repo === repoKey) ?? []) {
      const reports = record.keys.flatMap((key) => byKey.get(key) ?? [])
      if (allSourcesRead) record.keys = reports.map(({ key }) => key)
      if (reports.length > 0) this.keep({ record, reports })
    }
    this.dropFromState(({ keys }) => keys.length === 0)
  }

  get all(): Group[] {
    return [...this.byName.values()]
  }

  /** `name` is that of a group, of a cluster, or new. With none, the reports start a group that the judge will name. */
  add(name: string | undefined, reports: Report[], vague = false): void {
    const { state, repoKey } = this.backlog
    const known = name === undefined ? undefined : this.byName.get(name)
    const group = known ?? { record: { repo: repoKey, slug: name, vague, keys: [] }, reports: [] }
    if (known) this.byName.delete(nameOf(known))
    state.groups ??= []
    if (!known) state.groups.push(group.record)
    group.reports.push(...reports)
    group.record.keys.push(...reports.map(({ key }) => key))
    group.record.vague = (group.record.vague && vague) || undefined
    this.keep(group)
  }

  remove(group: Group): void {
    this.byName.delete(nameOf(group))
    this.dropFromState((record) => record === group.record)
  }

  private keep(group: Group): void {
    const { record, reports } = group
    const { backlog } = this
    for (const report of reports) this.ungrouped.delete(report)
    // The model's name for hidden reports may tell what they say.
    const isNewName = (): boolean => !backlog.clusters.some((cluster) => cluster.record.slug === record.slug)
    if (record.slug && reports.some((report) => backlog.isHidden(report)) && isNewName()) record.slug = undefined
    const twin = this.byName.get(nameOf(group))
    // Two groups can share a name if one was made while the other's source could not be read.
    if (twin) record.slug = undefined
    this.byName.set(nameOf(group), group)
  }

  private dropFromState(isOver: (record: GroupRecord) => boolean): void {
    const { state } = this.backlog
    const kept = state.groups?.filter((record) => !isOver(record))
    state.groups = kept?.length ? kept : undefined
  }
}

/** The name under which the grouping model sees the group. */
export function nameOf({ record }: Group): string {
  return record.slug ?? `group-${record.keys[0]}`
}

/** The clusters that new reports may join. A report after a merge says that the fix was not enough, so it starts anew. */
export function joinable({ clusters }: Backlog): Map<string, Cluster> {
  const open = clusters.filter(({ record, pull }) => record.verdict !== 'UNSAFE' && pull?.state !== 'merged')
  return new Map(open.map((cluster) => [cluster.record.slug, cluster]))
}
