import { z } from 'zod'
import type { FileWriter } from '../../agent/edit-tools.js'
import { defineTool, type Tool } from '../../agent/tool.js'
import { Problem } from '../../core/errors.js'
import type { GitHub } from '../../github/client/client.js'
import { DOCUMENT_KINDS, readStandardDocument } from '../../github/repos/documents.js'

const PLACEHOLDER =
  /\[(?:INSERT [^\]\n]+|year|yyyy|fullname|name of [^\]\n]+|email|project\w*)\]|\[[A-Z]+(?:_[A-Z]+)+\]/g

/** A code of conduct lists the abuse that it forbids, and a model that writes one out can trip its own content filter. */
export function documentTool(github: GitHub, write: FileWriter): Tool {
  return defineTool({
    name: 'standard_document',
    description:
      "Write GitHub's copy of a code of conduct or a licence to a file. Never type out or quote such a text yourself. Then fill in its placeholders with edit, taking names and contacts from the task or the repo.",
    input: z.object({
      kind: z.enum(DOCUMENT_KINDS),
      key: z
        .string()
        .regex(/^\w[\w.-]*$/)
        .describe('contributor_covenant, or an SPDX id such as mit or apache-2.0.'),
      path: z.string(),
    }),
    changesFiles: true,
    async run({ kind, key, path }) {
      const document = await readStandardDocument(github, kind, key.toLowerCase())
      if (!document?.body) throw new Problem(`GitHub has no ${kind} with the key ${key}.`)
      const wrote = await write(path, document.body.replace(/\n?$/, '\n'))
      const placeholders = [...new Set(document.body.match(PLACEHOLDER))]
      return `${wrote} It holds the ${document.name}. Placeholders: ${placeholders.join(', ') || 'none'}.`
    },
  })
}
