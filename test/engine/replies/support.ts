import assert from 'node:assert/strict';
import path from 'node:path';
import { chooseDriver } from '../../../src/drivers/drivers';
import { Pool } from '../../../src/engine/pool';
import type { Person } from '../../../src/engine/record/person';
import { Recorder } from '../../../src/engine/record/recorder';
import type { ScriptedReplies } from '../../../src/engine/replies/scripted-replies';
import { readFixture } from '../../../src/formats/formats';
import { readSource } from '../../../src/os/disk';
import { Projects } from '../../../src/project/projects';
import { fixtureText } from '../../support/fixtures';
import { REPOSITORY, type TestProject } from '../../support/project';

export interface Recorded {
  printed: string;
  /** Why there is no fixture. */
  refusal: string | undefined;
}

type Recording = (
  project: TestProject,
  name: string,
  args: string[],
  replies?: ScriptedReplies,
) => Promise<Recorded>;

/** For a suite: records `name`.session.json in a worker that all its tests share. */
export function sharedRecorder(): Recording {
  const pool = new Pool(path.join(REPOSITORY, 'dist', 'worker.js'), 1);
  after(() => pool.close());
  return async (project, name, args, replies) => {
    const file = project.path(`${name}.session.json`);
    const setting = new Projects(readSource, [project.root], chooseDriver).settingOf(file);
    const draft = readFixture({ path: file, text: fixtureText({ format: 2, args }), bom: false });
    assert.ok(setting.ok && draft.ok);
    let printed = '';
    const ignore = () => undefined;
    const person: Person = {
      attends: false,
      signal: new AbortController().signal,
      say: ignore,
      show: (_, text) => (printed += text),
      alert: ignore,
      ask: () => Promise.resolve(undefined),
      hideTyping: ignore,
      connect(keyboard) {
        void keyboard.send({ kind: 'end' });
        return ignore;
      },
      nameOf: (each) => each,
    };
    const mode = { again: false, answers: false, attended: false };
    const run = await new Recorder(pool, person).record(draft.value, args, setting.value, mode, 0, replies);
    if (typeof run === 'string') return { printed, refusal: run };
    project.write({ [`${name}.session.json`]: run.source.text });
    return { printed, refusal: undefined };
  };
}
