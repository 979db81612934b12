import { z } from 'zod'

const user = z.object({ login: z.string(), html_url: z.string().nullish() }).transform(loginOf).nullish()

/** A comment or a review. A review's `state` is in lower case here. */
const commentOrReview = z
  .object({
    id: z.number().optional(),
    node_id: z.string().optional(),
    user,
    body: z.string().nullish(),
    created_at: z.string().nullish(),
    state: z.string().nullish(),
    diff_hunk: z.string().nullish(),
  })
  .nullish()

const repo = z.object({ id: z.number().optional() })
const check = z.object({
  head_sha: z.string().default(''),
  pull_requests: z
    .array(z.object({ number: z.number(), base: z.object({ repo: repo.nullish() }).nullish() }))
    .nullish(),
})

/** The parts of a webhook payload that any mode reads. Each event has only some of them. */
const payloadSchema = z.object({
  action: z.string().nullish(),
  sender: user,
  repository: repo.extend({ private: z.boolean().optional() }).nullish(),
  issue: z
    .object({ number: z.number(), updated_at: z.string().nullish(), user, pull_request: z.unknown().optional() })
    .nullish(),
  label: z.object({ name: z.string() }).nullish(),
  comment: commentOrReview,
  review: commentOrReview,
  pull_request: z.object({ number: z.number() }).nullish(),
  check_run: check.nullish(),
  check_suite: check.nullish(),
  workflow_run: z
    .object({
      event: z.string().nullish(),
      actor: user,
      triggering_actor: user,
      head_sha: z.string().default(''),
      head_branch: z.string().nullish(),
      head_repository: z.object({ full_name: z.string() }).nullish(),
    })
    .nullish(),
})

/** What started the workflow. A person or an App is given by login, with `[bot]` after an App's name. */
export type Event = z.infer<typeof payloadSchema> & { name: string }

/** A payload that does not fit the schema counts as empty, so the run has only the rights of `GITHUB_ACTOR`. */
export function parseEvent(name: string, payload: unknown): Event {
  return { ...payloadSchema.safeParse(payload).data, name }
}

/** Several Apps have the login `Copilot` in payloads, so an App's name is taken from its page, `/apps/<name>`. */
function loginOf({ login, html_url: page }: { login: string; html_url?: string | null }): string {
  const app = /\/apps\/([\w-]+)$/.exec(page ?? '')?.[1]
  return app ? `${app}[bot]` : login
}
