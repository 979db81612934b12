/** How the run signs in to the model. AWS and Google credentials are found by their own SDKs. */
export type ModelAccess =
  | { kind: 'key'; key: string; baseUrl?: string; workspaceId?: string }
  | { kind: 'oidc'; ruleId: string; organizationId: string; baseUrl: string; accountId?: string; workspaceId?: string }
  | { kind: 'bedrock'; region: string }
  | { kind: 'vertex'; region: string; projectId: string }
  | { kind: 'foundry'; baseUrl: string; credential: { key: string } | { entraToken: string } }
