import { errorAt, failure, startOf, type Parsed, type Source } from '../base/source';
import { CONFIG_NAME } from '../project/config';
import { peersFor } from '../project/peer-config';
import type { Project } from '../project/project';
import { parseModelTurns } from './http/models/turns';
import { parseWireLog } from './ws/wire-log';

/** A server on loopback that says what another tool recorded. An import is a recording with it as the upstream. */
export interface ImportServer {
  url: string;
  /** Aborts when the program has strayed, and has had time to say so. */
  signal?: AbortSignal;
  /** Stops it. Returns how the program did not fit the traffic, and the line of the file that this is about. */
  finish(): Promise<{ why: string; line?: number } | undefined>;
}

/** Starts a server that plays a wire log or a model transcript, to stand as the upstream of one peer. */
export async function startImportServer(
  source: Source,
  named: string | undefined,
  project: Project,
): Promise<Parsed<ImportServer & { peer: string }>> {
  const refuse = (why: string) => failure(errorAt(startOf(source.path), why));
  const isLog = !/^\s*\[/.test(source.text) && !/"turns"\s*:/.test(source.text);
  const read = isLog ? parseWireLog(source) : parseModelTurns(source);
  if (!read.ok) return read;
  if (read.value.length === 0) return refuse('the file is empty. Name a wire log or a model transcript.');

  const protocol = isLog ? 'ws' : 'http';
  const [peer = '', ...others] = peersFor(protocol, named, project.config.peers);
  const config = project.config.peers?.[peer];
  if (others.length > 0) return refuse('more than one peer could serve it. Choose one with --peer.');
  if (!config) {
    const example = `"peers": {"${named ?? 'api'}": {"protocol": "${protocol}"}}`;
    return refuse(`no peer can serve it. Add ${example} to ${CONFIG_NAME}, and point the program at it.`);
  }
  const frames = read.value.filter((item) => 'bytes' in item);
  const turns = read.value.filter((item) => 'blocks' in item);
  const importServer = isLog
    ? await (await import('./ws/log-server')).serveFrames(frames, config, project)
    : await (await import('./http/models/server')).serveTurns(turns);
  return { ok: true, value: { ...importServer, peer } };
}
