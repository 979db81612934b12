import { stripHidden, stripInvisible } from '../text/hidden.js'
import { gitCredentials } from './git-auth.js'
import { REDACTED, redactShapes } from './redact.js'

/** A shorter secret is ignored, as redacting it would also blank ordinary words. */
const MIN_LENGTH = 6

/** The run's own credentials, and the filters built on them. */
export class Secrets {
  private forms: string[] = []

  constructor(private readonly onAdd: (secret: string) => void = () => {}) {}

  add(secret: string | undefined): void {
    if (!secret || secret.length < MIN_LENGTH || this.forms.includes(secret)) return
    this.onAdd(secret)
    const encoded = [Buffer.from(secret).toString('base64'), gitCredentials(secret)]
    const forms = [secret, encodeURIComponent(secret.toWellFormed()), ...encoded.map((text) => text.replace(/=+$/, ''))]
    this.forms = [...new Set([...this.forms, ...forms])].sort((a, b) => b.length - a.length)
  }

  appearIn(text: string): boolean {
    return this.forms.some((form) => text.includes(form))
  }

  /** For repo files, which the model must see as they are: removes only the run's own secrets. */
  readonly scrub = (text: string): string => this.forms.reduce((rest, form) => rest.replaceAll(form, REDACTED), text)

  /** For text leaving the run: also removes whatever looks like a credential or an e-mail address. */
  readonly redact = (text: string): string => redactShapes(this.scrub(text))

  /** For outside text entering the run. Hidden text goes first, as it could split a secret in two. */
  readonly clean = (text: string): string => this.redact(stripHidden(text))

  /** For text that a maintainer wrote or approved on GitHub. It is trusted, so every tag that GitHub hides goes too. */
  readonly cleanApproved = (text: string): string => this.redact(stripHidden(text, { strict: true }))

  /** For text that nobody sees as Markdown, such as a title, a log or the model's answer. */
  readonly cleanPlain = (text: string): string => this.redact(stripInvisible(text))
}
