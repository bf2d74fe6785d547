/** The operator trusts the workspace's MCP servers as they are now. */
export interface McpTrustEvent {
  /** The event's type. */
  type: "mcp_trust";
  /** The hash of the servers in `.mcp.json`. If they change, the session no longer trusts them. */
  sha256: string;
}
