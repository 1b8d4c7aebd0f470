import path from 'node:path';
import {
  errorAt,
  failure,
  startOf,
  unless,
  warningAt,
  type Parsed,
  type Place,
  type Problem,
} from '../../base/source';
import { readSource, statOf } from '../../os/disk';
import { parseModelTurns } from '../../peers/http/models/turns';
import { peersFor } from '../../project/peer-config';
import { placeholdersFor } from '../../project/placeholders';
import { placeInConfig, type Project } from '../../project/project';
import { printedAnswer } from './printed-answer';
import type { Answer } from './reply';

/** What a peer's `replies` names. `turns` are those of a model transcript, as they are written. Without them it is a module. */
export interface RepliesFile {
  file: string;
  turns?: Answer[];
}

export function peersWithReplies({ config }: Project): string[] {
  return Object.entries(config.peers ?? {}).flatMap(([name, { replies }]) =>
    replies === undefined ? [] : name,
  );
}

function placeOfReplies(project: Project, peer: string): Place {
  return placeInConfig(project, ['peers', peer, 'replies']) ?? startOf(project.root);
}

/** It runs nothing. */
export function readRepliesFile(project: Project, peer: string): Parsed<RepliesFile> {
  const { root, config } = project;
  const given = config.peers?.[peer]?.replies ?? '';
  const placeholders = placeholdersFor(project, undefined, { values: new Map(), live: false });
  const file = path.resolve(root, placeholders.expand(given));
  const refuse = (why: string) =>
    failure(errorAt(placeOfReplies(project, peer), `the "replies" of peer "${peer}", ${given}, ${why}`));
  if (!statOf(file)?.isFile()) return refuse("is not a file. Give its path from the config's folder.");
  if (!/\.jsonc?$/i.test(file)) return unless([], { file });
  if (peersFor('http', peer, config.peers).length === 0)
    return refuse('is a model transcript, which answers only HTTP. Name a JavaScript module.');
  const source = readSource(file);
  const turns = source.ok ? parseModelTurns(source.value) : source;
  return turns.ok ? unless([], { file, turns: turns.value.map(({ json }) => printedAnswer(json)) }) : turns;
}

/** They are warnings, since only a recording needs the files. */
export function checkRepliesFiles(project: Project): Problem[] {
  return peersWithReplies(project).flatMap((peer) => {
    const read = readRepliesFile(project, peer);
    return read.ok ? [] : read.problems.map((problem) => warningAt(problem, problem.message));
  });
}
