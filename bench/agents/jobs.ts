/** What an agent is asked to do, in words that fit any tool. */

/** What the agent picks from its last snapshot. `css` is for a tool whose snapshot has no ref for it. */
export interface Target {
  line?: RegExp;
  css?: string;
}

export type Step =
  | { kind: "open"; path: string }
  | { kind: "fill"; target: Target; text: string }
  | { kind: "click"; target: Target }
  | { kind: "drag"; target: Target; to: Target }
  | { kind: "wait"; text: string };

export interface Job {
  name: string;
  app: "gitea" | "node-red";
  /** What it can do without looking again. Each round but the last ends with a snapshot. */
  rounds: Step[][];
  /** The part of a failed request's response that it has to find. */
  cause?: string;
}

const PASSWORD = "bench-password-1";

const open = (path: string): Step => ({ kind: "open", path });
const fill = (line: RegExp, text: string): Step => ({ kind: "fill", target: { line }, text });
const click = (line: RegExp, css?: string): Step => ({ kind: "click", target: { line, css } });
const wait = (text: string): Step => ({ kind: "wait", text });

const intoGitea = (...then: Step[]): Step[][] => [[open("/user/login")], [
  fill(/textbox "Username/, "tester"),
  fill(/textbox "Password/, PASSWORD),
  click(/button "Sign In"/),
  wait("Repositories"),
  ...then,
]];

const intoNodeRed = (password: string, then: Step): Step[][] => [
  [open("/"), wait("Username")],
  [fill(/textbox "Username/, "tester"), fill(/textbox "Password/, password), click(/button "Login"/), then],
];

export const JOBS: Job[] = [
  { name: "Sign in", app: "gitea", rounds: [...intoGitea(), [click(/link "Issues"/), wait("In your repositories")]] },
  {
    name: "Create an issue",
    app: "gitea",
    rounds: [...intoGitea(open("/tester/alpha/issues/new")), [
      fill(/textbox "Title/, "It is dim"),
      click(/button "Create Issue"/),
      wait("No description provided"),
    ]],
  },
  {
    name: "Edit a profile",
    app: "gitea",
    rounds: [...intoGitea(open("/user/settings")), [
      fill(/textbox "Location/, "By the sea"),
      click(/button "Update Profile"/),
      wait("Your profile has been updated"),
    ]],
  },
  {
    name: "Find why a request fails",
    app: "node-red",
    rounds: intoNodeRed("another-password", wait("Login failed")),
    cause: "Invalid resource owner credentials",
  },
  {
    name: "Build a flow",
    app: "node-red",
    rounds: [...intoNodeRed(PASSWORD, wait("Flow 1")), [
      {
        kind: "drag",
        target: { line: /"comment"|: comment$/, css: "[data-palette-type=comment]" },
        to: { css: "#red-ui-workspace-chart" },
      },
      click(/link "Deploy"/, "#red-ui-header-button-deploy"),
      wait("Successfully deployed"),
    ]],
  },
];
