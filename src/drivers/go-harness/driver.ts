import path from 'node:path';
import { errorAt, failure, startOf } from '../../base/source';
import { CONFIG_NAME } from '../../project/config';
import { goPackagesIn } from '../../project/init/go';
import { placeInConfig } from '../../project/project';
import { packageOfFixture, SESSIONS_FOLDER } from '../../project/sessions-folder';
import type { Driver } from '../driver';
import { detectGoHarness, moduleOf, type GoHarness } from './detect';
import { examine } from './examine';
import { findProblems } from './problems';

const can = { runsProgram: false, takesAdditions: false, explainsRequests: true, ownsProgram: true };
const GO_SOURCE = /(?:\.go|[\\/]go\.(?:mod|sum|work))$/;

const CONFIG_NOTE = [
  "// This project's Go test replays its fixtures. Retake finds that test and builds it, so it needs no settings.",
  '// To run the program itself instead, turn on these:',
  '// "harness": false,',
];

/** Has a Go package's own test replay the fixtures in its testdata/sessions. */
export const goHarness: Driver<GoHarness> = {
  name: 'Go harness',
  claim(project, file) {
    const { harness } = project.config;
    if (harness === false || harness?.command) return undefined;
    const [go, folder] = [harness?.go, packageOfFixture(file)];
    if (go && (!folder || path.resolve(project.root, go.package ?? folder) !== folder)) {
      const message = `a Go harness replays only the fixtures in its package's ${SESSIONS_FOLDER}. Correct "package", or give other fixtures a ${CONFIG_NAME} of their own.`;
      return failure(errorAt(placeInConfig(project, ['harness', 'go']) ?? startOf(file), message));
    }
    const detected = folder ? detectGoHarness(folder, go, placeInConfig(project, ['harness'])) : undefined;
    if (!detected?.ok) return detected;
    const options = detected.value;
    return { ok: true, value: { can, options, sources: { folder: moduleOf(options), files: GO_SOURCE } } };
  },
  eventKinds: ['grpc'],
  // Starting a test binary costs as much as many fixtures, and results arrive a batch at a time.
  largestBatch: 64,
  remedyForVarying: 'Make the harness pin what varies, since "go test" knows no masks.',
  findProblems,
  examine,
  nameProgram(program, usesFiles, { folder }) {
    const name = path.basename(folder);
    if (path.parse(program).name !== name)
      return `the Go harness of this folder replays only "${name}". Record that, or choose another folder.`;
    return usesFiles
      ? 'a Go harness knows no input or output files. Leave out --file, --from and --output.'
      : { name };
  },
  init: {
    isFound: (root, fixtures) =>
      goPackagesIn(root, fixtures).some((folder) => detectGoHarness(folder, undefined, undefined)),
    note: CONFIG_NOTE,
  },
  load: async () => ({
    ...(await import('./binary')),
    ...(await import('./replay')),
    ...(await import('./record')),
  }),
};
