/** A call, or one message of a call, as a fixture would store it: secrets, addresses and folders are placeholders. */
export interface Request {
  /** The peer's name. For a call through the proxy it is the origin, such as `https://api.example.com`. */
  peer: string;
  /** Only for a call through the proxy. */
  origin?: string;
  /** Absent for HTTP. It is `open` or `send` on a WebSocket, `send` or `close` for gRPC, and `call` for a child program. */
  event?: string;
  method?: string;
  /** Without the query. */
  path?: string;
  /** A name that is repeated has a list. One with no `=` has `null`. */
  query?: Record<string, string | null | (string | null)[]>;
  /** By names in lower case. */
  headers: Record<string, string>;
  json?: unknown;
  form?: Record<string, unknown>;
  /** A body that is neither JSON nor a form. */
  text?: string;
  /** A gRPC message. */
  payload?: unknown;
  /** Of a child program. */
  args?: string[];
  cwd?: string;
  env?: Record<string, string>;
}

/** What the proxy did with a request, or with a whole tunnel that it did not look into. */
export interface ProxiedCall {
  /** With the port, unless that is the usual one. */
  host: string;
  /** `allowed` and `blocked` are by the config's `hosts`, and are not recorded. */
  outcome: 'scripted' | 'forwarded' | 'allowed' | 'blocked';
  method?: string;
  path?: string;
}

export interface Waiting {
  id: number;
  /** Its peer's place in the list of scripted ones. The name will not do, since an origin may hold a secret. */
  peerIndex: number;
}

/** From the peers of a recording to whoever scripts their replies. Secrets have been taken out of it. */
export type FromPeers =
  /** One that `waits` is for the script to answer. `shown` is for a message. */
  | { kind: 'request'; request: Request; shown: string; waits?: Waiting }
  | { kind: 'bad-answer'; id: number; why: string }
  | { kind: 'proxied'; call: ProxiedCall };

export type ToPeers =
  /** From now on these peers and origins get their answers from the script. */
  { kind: 'scripted'; peers: string[] } | { kind: 'answer'; id: number; json: string };

/** The peers' side of the script. */
export interface ReplyLink {
  /** What came earlier is handed over at once. */
  listen(listener: (message: ToPeers) => void): void;
  tell(message: FromPeers): void;
}
