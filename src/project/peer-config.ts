import * as v from 'valibot';
import * as is from '../base/checks';
import { originOf, PROXY, type TrafficEvent } from '../model/traffic';
import { PROTOCOL_NAMES, protocolOf, type ProtocolName } from '../peers/protocols';

const protoFiles = is.list(is.name);
const protosObject = is.closed({ files: protoFiles, importPaths: v.optional(is.list(is.name)) });

/** The keys that say how calls are compared. The proxy has them too. */
export const matchingRules = {
  order: v.optional(is.oneOf(['strict', 'any'])),
  ignore: v.optional(is.list(is.name)),
  matchHeaders: v.optional(is.list(is.name)),
  credentials: v.optional(is.list(is.name)),
};

const anyPeer = is.closed({
  protocol: is.oneOf(PROTOCOL_NAMES),
  upstream: v.optional(is.name),
  upstreamCert: v.optional(is.name),
  replies: v.optional(is.name),
  tls: v.optional(is.flag),
  ...matchingRules,
  matchEnv: v.optional(is.list(is.variableName)),
  protos: v.optional(v.lazy((value) => (is.isRecord(value) ? protosObject : protoFiles))),
  reflection: v.optional(is.flag),
});

export type PeerConfig = v.InferOutput<typeof anyPeer>;

const OF_SERVERS = ['upstream', 'upstreamCert', 'tls', 'matchHeaders', 'protos', 'reflection'];

/** What does not go with a peer's protocol. */
const checkByProtocol = v.rawCheck<Record<string, PeerConfig>>(({ dataset, addIssue }) => {
  if (!dataset.typed) return;
  const input = dataset.value;
  for (const [name, value] of Object.entries(input)) {
    const isProgram = standsForProgram(value);
    const step = { type: 'object', origin: 'key', input, key: name, value } as const;
    if (isProgram && !/^\w[\w.+-]*$/.test(name))
      addIssue({ message: 'is no name of a program on PATH. Write it without its folder.', path: [step] });
    if (!isProgram && !/^[\w-]+$/.test(name))
      addIssue({ message: 'cannot stand in a placeholder. Use letters, digits, "_" and "-".', path: [step] });
    for (const key of (isProgram ? OF_SERVERS : ['matchEnv']).filter((each) => each in value))
      addIssue({
        message: `means nothing for the protocol "${value.protocol}". Remove it.`,
        path: [
          { ...step, origin: 'value' },
          { ...step, input: value, key },
        ],
      });
  }
});

export const peers = v.pipe(is.map(is.name, anyPeer), checkByProtocol);

/** Such a peer has no address. It is found on PATH by its name, and so is the real program. */
export function standsForProgram({ protocol }: PeerConfig): boolean {
  return !protocolOf(protocol).schemes;
}

/** Whether a run has a stand-in for the program of this name. */
export function hasStandIn(program: string, all: Readonly<Record<string, PeerConfig>> = {}): boolean {
  return Object.entries(all).some(([name, peer]) => name === program && standsForProgram(peer));
}

export interface Upstream {
  host: string;
  port: number;
  secure: boolean;
  /** As in a `host` header. */
  authority: string;
  /** What goes before each request's own path. It does not end in a slash. */
  basePath: string;
}

/** Undefined if there is none, or it is no URL for the protocol. */
export function upstreamOf({ upstream = '', protocol }: PeerConfig): Upstream | undefined {
  const { schemes, impliedScheme } = protocolOf(protocol);
  const text = impliedScheme && /^[^/]+:\d+$/.test(upstream) ? `${impliedScheme}://${upstream}` : upstream;
  const url = URL.canParse(text) ? new URL(text) : undefined;
  if (!url?.hostname || !schemes?.includes(url.protocol.slice(0, -1))) return undefined;
  const secure = schemes.some((scheme) => url.protocol === `${scheme}s:`);
  const usualPort = secure ? 443 : 80;
  return {
    host: url.hostname.replace(/^\[|\]$/g, ''),
    port: url.port === '' ? usualPort : Number(url.port),
    secure,
    authority: url.host,
    basePath: url.pathname.replace(/\/$/, ''),
  };
}

/** Why a recording could not use its `upstream`, as the rest of a sentence about that. It never quotes the URL. */
export function findUpstreamFault(peer: PeerConfig): string | undefined {
  const { upstream, protocol } = peer;
  if (upstream === undefined) return undefined;
  if (!upstreamOf(peer))
    return `is not a URL for ${protocol}. Write it as "${protocolOf(protocol).schemes?.[0] ?? ''}://HOST:PORT" in the config.`;
  return /^(?:[^/]*\/\/)?[^/]*@|\?/.test(upstream)
    ? 'has a user name, a password or a query, which a peer does not send. Have the program send it.'
    : undefined;
}

/** The peers that the exchange which this event opens may belong to. */
export function peersOfCall(
  { kind, data }: TrafficEvent,
  all?: Readonly<Record<string, PeerConfig>>,
): string[] {
  return originOf(data) === undefined ? peersFor(kind, data.peer, all) : [PROXY];
}

/** The peers that an exchange may belong to. Those of its own protocol come before others with the same stand-in. */
export function peersFor(
  protocol: ProtocolName,
  named: string | undefined,
  all: Readonly<Record<string, PeerConfig>> = {},
): string[] {
  const able = Object.entries(all).filter(
    ([name, each]) =>
      name !== PROXY &&
      protocolOf(each.protocol).standIn === protocolOf(protocol).standIn &&
      name === (named ?? name),
  );
  const exact = able.filter(([, each]) => each.protocol === protocol);
  return (exact.length > 0 ? exact : able).map(([name]) => name);
}
