import { errorAt, failure, startOf } from '../base/source';
import type { Parsed, Source } from '../base/source';
import { CONFIG_NAME } from '../project/config';
import { peersFor } from '../project/peer-config';
import type { Project } from '../project/project';
import type { ImportServer } from './imported';
import { parseModelTurns } from './models/turns';
import { parseWireLog } from './web/wire-log';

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
  const { serveFrames, serveTurns } = await import('./imported');
  const frames = read.value.filter((item) => 'bytes' in item);
  const turns = read.value.filter((item) => 'blocks' in item);
  const importServer = await (isLog ? serveFrames(frames, config, project) : serveTurns(turns));
  return { ok: true, value: { ...importServer, peer } };
}
