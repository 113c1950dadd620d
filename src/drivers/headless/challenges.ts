import type { CDPSession } from "puppeteer-core";
import { credentialsFor } from "../../tab/credentials.ts";
import type { Emulation, ProxySettings } from "../../tab/driver.ts";

export interface KnownCredentials {
  server?: Emulation["httpCredentials"];
  proxy?: ProxySettings;
}

/** Answers HTTP authentication, once for each request: wrong credentials then give the page its 401. */
export function answerChallenges(session: CDPSession, known: () => KnownCredentials): void {
  const answered = new Set<string>();
  session.on("Fetch.authRequired", ({ requestId, authChallenge: { source, origin } }) => {
    const { server, proxy } = known();
    const { username, password } = (source === "Proxy" ? proxy : credentialsFor(server, origin)) ?? {};
    const response = username === undefined || answered.has(requestId + source) ? "CancelAuth" : "ProvideCredentials";
    answered.add(requestId + source);
    session.send("Fetch.continueWithAuth", { requestId, authChallengeResponse: { response, username, password } })
      .catch(() => {});
  });
}
