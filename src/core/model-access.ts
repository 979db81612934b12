/** How the run signs in to the model. The cloud providers read their SDKs' usual variables. */
export type ModelAccess =
  | { kind: 'bedrock' | 'vertex' | 'foundry' }
  | { kind: 'key'; key: string }
  | { kind: 'oidc'; ruleId: string; organizationId: string; baseUrl: string }
