import { checkRandomSessions, PROVIDERS } from "../support/random_sessions.ts";

for (const [at, provider] of PROVIDERS.entries()) {
  Deno.test(`every ${provider} request of random sessions is valid, and resuming changes no byte`, async () => {
    await checkRandomSessions(provider, { seed: at + 1, numRuns: 4 });
  });
}
