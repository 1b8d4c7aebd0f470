import { messageOf, visible } from '../../base/display';
import type { Fixture } from '../../model/fixture';
import { relativePath } from '../../os/disk';
import { DEFAULT_TIMEOUT_MS } from '../../project/config';
import type { Setting } from '../../project/project';
import { peersWithReplies, readRepliesFile } from './files';
import { RepliesModule } from './module';
import { findPeerFault } from './peer-names';
import type { Reply } from './reply';
import { ScriptedReplies } from './scripted-replies';

export interface ReplySite {
  fixture: Fixture;
  setting: Setting;
  signal: AbortSignal;
  hide: (text: string) => string;
  /** Takes what a module printed. */
  show: (text: string) => void;
}

/**
 * Lends one recording its script: `given`, with the config's `replies` for the peers that it has none for. Without
 * either there is no script. A string says why the recording cannot begin.
 */
export async function withReplies<T>(
  given: ScriptedReplies | undefined,
  { fixture, setting, signal, hide, show }: ReplySite,
  use: (replies: ScriptedReplies | undefined) => Promise<T>,
): Promise<T | string> {
  const { project, driver } = setting;
  const configured = driver.can.runsProgram ? peersWithReplies(project) : [];
  if (!given && configured.length === 0) return use(undefined);
  const replies = given ?? new ScriptedReplies();
  const misfit = replies.adopt({ findFault: (peer) => findPeerFault(peer, fixture, setting), hide });
  if (misfit !== undefined) return misfit;

  const modules: RepliesModule[] = [];
  const load = async (peer: string): Promise<Reply | string> => {
    const read = readRepliesFile(project, peer);
    if (!read.ok) {
      const [{ path, range, message }] = read.problems;
      return `${relativePath(project.root, path)}:${range.start.line + 1}: ${message}`;
    }
    const { file, turns } = read.value;
    if (turns) return turns;
    const module = new RepliesModule(file);
    modules.push(module);
    return module
      .load(project.config.timeoutMs ?? DEFAULT_TIMEOUT_MS, signal)
      .catch(
        (error: unknown) =>
          `cannot load ${relativePath(project.root, file)}, the "replies" of peer "${peer}": ${messageOf(error)}`,
      );
  };
  try {
    for (const peer of configured.filter((each) => !replies.peers.includes(each))) {
      const reply = await load(peer);
      if (typeof reply === 'string') return visible(hide(reply));
      if (!replies.peers.includes(peer)) replies.set(peer, reply);
    }
    return await use(replies);
  } finally {
    await Promise.all(modules.map((module) => module.close()));
    // Only now, so that it neither splits a secret nor draws over a program's screen.
    for (const { output } of modules) if (output !== '') show(visible(hide(output)));
  }
}
